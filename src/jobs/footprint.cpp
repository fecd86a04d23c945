#include "jobs/footprint.hpp"

#include <algorithm>
#include <map>

namespace ibweave {

namespace {

bool may_hold_back(const JobTraffic& traffic, std::uint32_t job, EndpointIndex port) {
    const LoadModel& model = traffic.model();
    return traffic.users(model.lids.block(port).base).size() > 1 ||
           (!model.ignore_speeds &&
            model.fabric.links()[model.fabric.link_to(port)].gigabits < traffic[job].gigabits());
}

/// A host's cable counts in its busier direction. Only flows that a job lists can be lopsided.
void add_surplus_of_senders(const JobTraffic& traffic, std::uint32_t job,
                            JobFootprint::Editor& editor) {
    std::map<EndpointIndex, float> surplus;
    for (const auto& [source, destination, share] : traffic[job].job().flows) {
        surplus[source] += share;
        surplus[destination] -= share;
    }
    for (const auto& [port, share] : surplus) {
        if (share > 0) editor.add(traffic.model().fabric.link_to(port), {.amounts = {{share}}}, 1);
    }
}

}  // namespace

void JobFootprint::Editor::open(JobFootprint& footprint) {
    open_ = &footprint;
    for (std::uint32_t use = 0; use < footprint.uses_.size(); ++use)
        use_of_[footprint.uses_[use].link] = use;
}

void JobFootprint::Editor::close() {
    std::vector<Use>& uses = open_->uses_;
    const std::size_t length = open_->phase_count();
    std::uint16_t* flows = open_->flows_.data();
    for (std::size_t use = uses.size(); use-- > 0;) {
        use_of_[uses[use].link] = no_index;
        if (uses[use].parcels > 0) continue;
        if (use + 1 < uses.size())
            std::copy_n(flows + (uses.size() - 1) * length, length, flows + use * length);
        uses[use] = uses.back();
        uses.pop_back();
    }
    open_->flows_.resize(uses.size() * length);
    open_ = nullptr;
}

void JobFootprint::Editor::add_use(LinkIndex link) {
    use_of_[link] = static_cast<std::uint32_t>(open_->uses_.size());
    open_->uses_.push_back({link});
    open_->flows_.resize(open_->uses_.size() * open_->phase_count());
}

JobFootprint trace_footprint(const JobTraffic& traffic, std::uint32_t job, const Lfts& lfts,
                             JobFootprint::Editor& editor) {
    const Fabric& fabric = traffic.model().fabric;
    const JobParcels& parcels = traffic[job];
    JobFootprint footprint(parcels);
    editor.open(footprint);
    ParcelList listed;
    for (const JobParcels::Receiver& receiver : parcels.receivers()) {
        traffic.model().workers.stop_if_cancelled();
        parcels.list(receiver, listed);
        const std::span<const Port> column = lfts.column_or(receiver.lid, {});
        const bool counts_its_cable = may_hold_back(traffic, job, receiver.port);
        for (const Parcel& parcel : listed.parcels) {
            const auto add = [&](LinkIndex link) { editor.add(link, parcel, 1); };
            footprint.arrives &= follow_route(fabric, column, parcel.source, receiver.port, add);
            if (counts_its_cable) add(fabric.link_to(receiver.port));
        }
    }
    if (parcels.job().rails.empty()) add_surplus_of_senders(traffic, job, editor);
    editor.close();
    return footprint;
}

std::vector<JobFootprint> trace_footprints(const JobTraffic& traffic, const Lfts& lfts) {
    const LoadModel& model = traffic.model();
    std::vector<JobFootprint> footprints;
    for (std::uint32_t job = 0; job < traffic.size(); ++job) footprints.emplace_back(traffic[job]);
    std::vector editors(model.workers.count(), JobFootprint::Editor(model.fabric.link_count()));
    model.workers.for_each(traffic.size(), [&](std::size_t job, unsigned worker) {
        footprints[job] =
            trace_footprint(traffic, static_cast<std::uint32_t>(job), lfts, editors[worker]);
    });
    return footprints;
}

}  // namespace ibweave
