// Carries the routes of running jobs from the installed tables to new ones.
//
// Idea. While the cables between switches stay, a job's columns stay whole, so that a host which
// goes moves nothing. Otherwise only the entries on its routes are taken over, and the others
// follow the engine. A route that cannot stay takes the cheapest legal steps by the links' mean
// loads. Nothing is searched for here, as a repair may be waiting.
//
// Invariant. Every entry is a legal step.
//
// Cost. A comparison of the jobs' columns, or after a change of cables a walk along each route.

#include "jobs/kept_routes.hpp"

#include "jobs/column_builder.hpp"
#include "jobs/link_load.hpp"

namespace ibweave {

namespace {

class RouteKeeper {
public:
    RouteKeeper(const JobTraffic& traffic, LegalSteps& steps, const Lfts& base,
                const Lfts& installed, CablingChange change)
        : traffic_(traffic),
          steps_(steps),
          base_(base),
          installed_(installed),
          change_(change),
          lfts_(base.overlay()) {}

    Lfts run(std::span<const std::uint32_t> jobs) && {
        for (const std::uint32_t job : jobs) {
            for (const JobParcels::Receiver& receiver : traffic_[job].receivers()) {
                if (receiver.lid == no_lid || receiver.lid > installed_.highest_lid()) continue;
                steps_.aim_at(receiver.lid);
                if (change_.any() || !keep_column(receiver.lid)) keep_routes(job, receiver);
            }
        }
        if (!broken_.empty()) mend();
        return std::move(lfts_);
    }

private:
    /// The broken parcels of one job to one LID.
    struct Broken {
        std::uint32_t job;
        Lid lid;
        std::vector<Parcel> parcels;
    };

    bool keep_column(Lid lid) {
        const std::span<const Port> column = installed_.column(lid);
        if (are_equal(column, base_.column(lid))) return true;
        bool is_legal = true;
        for_each_difference(column, base_.column(lid),
                            [&](SwitchIndex at) { is_legal &= steps_.allows(at, column[at]); });
        if (is_legal) lfts_.take_column(lid, installed_);
        return is_legal;
    }

    /// A cable as fast as all others of its switch is no reason to move.
    bool holds_back(LinkIndex index, float gigabits) const {
        const Fabric& fabric = traffic_.model().fabric;
        const Link& link = fabric.links()[index];
        return !traffic_.model().ignore_speeds && link.gigabits < gigabits &&
               std::ranges::any_of(fabric.links_of(link.owner), [&](const Link& other) {
                   return other.leads_to_switch() && other.gigabits > link.gigabits;
               });
    }

    void keep_routes(std::uint32_t job, const JobParcels::Receiver& receiver) {
        const auto is_too_slow = [&](LegalSteps::Step step) {
            return change_.slower && holds_back(step.link, traffic_[job].gigabits());
        };
        traffic_[job].list(receiver, listed_, JobParcels::Shifts::LeftOut);
        const std::span<Port> column = lfts_.column(receiver.lid);
        std::erase_if(listed_.parcels, [&](const Parcel& parcel) {
            const bool is_legal = steps_.follow(parcel.source, installed_, route_);
            for (const auto [at, port, link] : route_) column[at] = port;
            return is_legal && std::ranges::none_of(route_, is_too_slow);
        });
        if (!listed_.parcels.empty()) broken_.push_back({job, receiver.lid, listed_.parcels});
    }

    /// Those that are moved first see the later ones on the engine's routes, so all move twice.
    void mend() {
        std::vector<LinkLoad> loads = loads_under(traffic_, lfts_);
        ColumnBuilder builder(traffic_.model().fabric, steps_);
        for (int round = 0; round < 2; ++round) {
            for (const Broken& broken : broken_) mend(broken, builder, loads);
        }
        for (const Broken& broken : broken_)
            clear_entries_off_routes(traffic_, broken.lid, base_.column(broken.lid),
                                     lfts_.column(broken.lid));
    }

    void mend(const Broken& broken, ColumnBuilder& builder, std::vector<LinkLoad>& loads) {
        builder.start(broken.lid, lfts_.column(broken.lid));
        for (const auto [job, receiver] : traffic_.users(broken.lid)) {
            traffic_[job].list(*receiver, listed_, JobParcels::Shifts::LeftOut);
            for (const Parcel& parcel : listed_.parcels) builder.hold_route_from(parcel.source);
        }
        const float rate = traffic_[broken.job].gigabits();
        const float weight = traffic_.weight(broken.job);
        for (const Parcel& parcel : broken.parcels) {
            builder.release_route_from(parcel.source, [&](LinkIndex link) {
                loads[link].add(parcel.amounts, -rate, weight);
            });
            builder.choose_route_from(parcel.source, [&](SwitchIndex, LinkIndex link, float) {
                return loads[link].price_of(parcel, {}, rate, weight);
            });
            builder.hold_route_from(parcel.source, [&](LinkIndex link) {
                loads[link].add(parcel.amounts, rate, weight);
            });
        }
    }

    const JobTraffic& traffic_;
    LegalSteps& steps_;
    const Lfts& base_;
    const Lfts& installed_;
    CablingChange change_;
    Lfts lfts_;
    std::vector<Broken> broken_;
    ParcelList listed_;
    std::vector<LegalSteps::Step> route_;
};

}  // namespace

Lfts keep_job_routes(const JobTraffic& traffic, LegalSteps& steps, const Lfts& base,
                     const Lfts& installed, std::span<const std::uint32_t> jobs,
                     CablingChange change) {
    return RouteKeeper(traffic, steps, base, installed, change).run(jobs);
}

Lfts with_columns_of(const JobTraffic& traffic, std::span<const std::uint32_t> jobs,
                     const Lfts& base, const Lfts& legal) {
    Lfts lfts = base.overlay();
    for (const std::uint32_t job : jobs) {
        for (const JobParcels::Receiver& to : traffic[job].receivers())
            lfts.take_column(to.lid, legal);
    }
    return lfts;
}

bool differs_only_on_routes_of(const JobTraffic& traffic, std::uint32_t job, const Lfts& base,
                               const Lfts& installed) {
    return std::ranges::all_of(traffic[job].receivers(), [&](const JobParcels::Receiver& to) {
        if (to.lid > installed.highest_lid()) return false;
        std::vector<Port> column(installed.column(to.lid).begin(), installed.column(to.lid).end());
        clear_entries_off_routes(traffic, to.lid, base.column(to.lid), column);
        return are_equal(column, installed.column(to.lid));
    });
}

void clear_entries_off_routes(const JobTraffic& traffic, Lid lid, std::span<const Port> base,
                              std::span<Port> column) {
    const Fabric& fabric = traffic.model().fabric;
    const std::vector<Port> routes(column.begin(), column.end());
    std::ranges::copy(base, column.begin());
    ParcelList listed;
    for (const auto [job, receiver] : traffic.users(lid)) {
        traffic[job].list(*receiver, listed, JobParcels::Shifts::LeftOut);
        for (const Parcel& parcel : listed.parcels)
            follow_route(fabric, routes, parcel.source, receiver->port, [&](LinkIndex link) {
                column[fabric.links()[link].owner] = fabric.links()[link].port;
            });
    }
}

}  // namespace ibweave
