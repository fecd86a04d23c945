#pragma once

#include <algorithm>
#include <bit>

#include "jobs/job_traffic.hpp"
#include "tables/lfts.hpp"

namespace ibweave {

/// What one job puts on each link that it crosses, phase by phase.
class JobFootprint {
public:
    struct Use {
        LinkIndex link = no_index;
        std::int32_t parcels = 0;
        Amounts amounts;
    };

    class Editor;

    /// A run of phases, each of whose flows has that share of a host's rate.
    struct Phases {
        unsigned first;
        unsigned count;
        float share = 1;
    };

    explicit JobFootprint(const JobParcels& job)
        : xor_steps_(job.xor_steps()), shifts_(job.shifts()) {}

    std::span<const Use> uses() const { return uses_; }

    /// The phases are those of the layouts, the XOR steps, and then the shifts.
    unsigned phase_count() const { return layout_phases + xor_steps_ + shifts_; }
    static Phases phases_of(Layout layout) {
        return {layout.first_phase, layout.phases, layout.share};
    }
    Phases phases_of(JobPattern pattern) const {
        return pattern == JobPattern::Xor ? Phases{layout_phases, xor_steps_}
                                          : Phases{layout_phases + xor_steps_, shifts_};
    }

    /// Calls `visit(phase)` for each flow of the parcel.
    template <typename Visit>
    void for_each_flow(const Parcel& parcel, Visit visit) const {
        for (unsigned bits = parcel.in_layouts; bits != 0; bits &= bits - 1)
            visit(std::min<unsigned>(std::countr_zero(bits), layout_phases - 1));
        for (unsigned bits = parcel.xor_steps; bits != 0; bits &= bits - 1)
            visit(layout_phases + std::countr_zero(bits));
        for (const std::uint16_t shift : parcel.shifts) visit(layout_phases + xor_steps_ + shift);
    }

    /// By phase: the flows on the link of one use.
    std::span<const std::uint16_t> flows(std::size_t use) const {
        return {flows_.data() + use * phase_count(), phase_count()};
    }
    std::span<const std::uint16_t> flows(std::size_t use, Phases phases) const {
        return flows(use).subspan(phases.first, phases.count);
    }

    bool arrives = true;  ///< All of its routes do.

private:
    unsigned xor_steps_;
    unsigned shifts_;
    std::vector<Use> uses_;
    std::vector<std::uint16_t> flows_;  ///< A row for each use.
};

/// Finds the uses of one footprint at a time by their links.
class JobFootprint::Editor {
public:
    explicit Editor(std::size_t link_count) : use_of_(link_count, no_index) {}

    void open(JobFootprint& footprint);

    /// Drops the uses that no parcel is left on.
    void close();

    /// no_index if the job has not crossed the link.
    std::uint32_t find(LinkIndex link) const { return use_of_[link]; }

    /// `sign` is -1 to take the parcel off.
    void add(LinkIndex link, const Parcel& parcel, int sign) {
        if (use_of_[link] == no_index) add_use(link);
        Use& use = open_->uses_[use_of_[link]];
        use.parcels += sign;
        for (const JobPattern pattern : job_patterns)
            use.amounts[pattern] += static_cast<float>(sign) * parcel.amounts[pattern];
        std::uint16_t* flows = &open_->flows_[std::size_t{use_of_[link]} * open_->phase_count()];
        open_->for_each_flow(
            parcel, [&](unsigned phase) { flows[phase] += static_cast<std::uint16_t>(sign); });
    }

private:
    void add_use(LinkIndex link);

    JobFootprint* open_ = nullptr;
    std::vector<std::uint32_t> use_of_;  ///< By link.
};

/// Calls `visit(link)` for each link between switches on the route from `at`, under any tables.
/// False unless the route ends at the receiver.
template <typename Visit>
bool follow_route(const Fabric& fabric, std::span<const Port> column, SwitchIndex at,
                  EndpointIndex receiver, Visit visit) {
    for (std::size_t hops = 0; hops < column.size(); ++hops) {
        const Link& link = fabric.link_at(at, column[at]);
        if (!link.leads_to_switch()) return link.peer_endpoint == receiver;
        visit(fabric.link_index(at, link.port));
        at = link.peer_switch;
    }
    return false;
}

/// Under any tables. The cable of one of its ports counts only if that is slow or shared, as it
/// cannot hold the job back otherwise.
JobFootprint trace_footprint(const JobTraffic& traffic, std::uint32_t job, const Lfts& lfts,
                             JobFootprint::Editor& editor);

/// By job.
std::vector<JobFootprint> trace_footprints(const JobTraffic& traffic, const Lfts& lfts);

}  // namespace ibweave
