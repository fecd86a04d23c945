// Routes all of a job's rails as its first.
//
// Idea. A job sends the same on every rail, and a phase is as slow as its slowest rail. Rails that
// are routed apart each spoil some other phases. With the same routes they all spoil the same ones,
// and the search has only one rail to work on.
//
// Invariant. Every entry is a legal step. A LID that a job which stays uses too is left alone.
//
// Cost. A walk along each route.

#include "jobs/rail_copies.hpp"

#include "jobs/footprint.hpp"

namespace ibweave {

namespace {

class RouteCopier {
public:
    RouteCopier(const JobTraffic& traffic, const TwinRails& twins, LegalSteps& steps,
                std::span<const std::uint32_t> moving, Lfts& lfts)
        : traffic_(traffic),
          fabric_(traffic.model().fabric),
          twins_(twins),
          steps_(steps),
          moving_(moving),
          lfts_(lfts),
          is_left_(fabric_.link_count()) {}

    std::vector<bool> run() && {
        for (const std::uint32_t job : moving_)
            traffic_.for_each_lid(job, JobParcels::Shifts::LeftOut,
                                  [&](auto& receiver, auto parcels) { copy(receiver, parcels); });
        return std::move(is_left_);
    }

private:
    void copy(const JobParcels::Receiver& to, std::span<const Parcel> parcels) {
        steps_.aim_at(to.lid);
        if (twins_.leaf(steps_.target()).rail == no_index) return;
        const EndpointIndex model = twins_.model_of(to.port);
        const bool may_copy = model != no_index && may_move(to.lid);
        std::vector<SwitchIndex> left;
        for (const Parcel& parcel : parcels) {
            if (may_copy && find_twin_route(parcel.source, model)) {
                for (const LinkIndex link : route_)
                    lfts_.column(to.lid)[fabric_.links()[link].owner] = fabric_.links()[link].port;
            } else {
                left.push_back(parcel.source);
            }
        }
        for (const SwitchIndex source : left)
            follow_route(fabric_, std::as_const(lfts_).column(to.lid), source, to.port,
                         [&](LinkIndex link) { is_left_[link] = true; });
    }

    bool may_move(Lid lid) const {
        return std::ranges::all_of(traffic_.users(lid), [&](JobTraffic::User user) {
            return !traffic_.is_routed(user.job) || std::ranges::binary_search(moving_, user.job);
        });
    }

    /// False unless the model's route has a twin from `source` that is legal.
    bool find_twin_route(SwitchIndex source, EndpointIndex model) {
        const TwinRails::Leaf& leaf = twins_.leaf(source);
        if (leaf.rail != twins_.leaf(steps_.target()).rail) return false;
        const Lid lid = traffic_.model().lids.block(model).base;
        route_.clear();
        const bool arrives = follow_route(
            fabric_, std::as_const(lfts_).column(lid), leaf.model, model,
            [&](LinkIndex link) { route_.push_back(twins_.twin_of(link, leaf.rail)); });
        return arrives && std::ranges::all_of(route_, [&](LinkIndex link) {
                   return link != no_index &&
                          steps_.allows(fabric_.links()[link].owner, fabric_.links()[link].port);
               });
    }

    const JobTraffic& traffic_;
    const Fabric& fabric_;
    const TwinRails& twins_;
    LegalSteps& steps_;
    std::span<const std::uint32_t> moving_;
    Lfts& lfts_;
    std::vector<bool> is_left_;
    std::vector<LinkIndex> route_;
};

}  // namespace

std::vector<bool> copy_to_twin_rails(const JobTraffic& traffic, const TwinRails& twins,
                                     LegalSteps& steps, std::span<const std::uint32_t> moving,
                                     Lfts& lfts) {
    return RouteCopier(traffic, twins, steps, moving, lfts).run();
}

}  // namespace ibweave
