// Puts routes on cables that the home routes never knew.
//
// Idea. The home routes say nothing of how good LFTs can be with such cables, so a fresh routing is
// the goal, and the last repair tried. Moves for load alone can leave a whole leaf's routes to
// another on one link, which only shifts show. And a fabric that is switched on in waves keeps for
// good what it has after the last, so with new switches the goal has to be met closely.
//
// Cost. The figures of each candidate, and the stages of those that gain.

#include "plan/new_cables.hpp"

#include "metrics/quality.hpp"
#include "plan/waypoints.hpp"

namespace ibweave {

namespace {

constexpr double share_of_bandwidth_due_after_growth = 0.985;

constexpr std::size_t most_shifts_judged = 64;
constexpr unsigned share_of_flows_tolerated = 2;  ///< Half as many again as in the goal.

/// The most flows on one link in shifts of the hosts by their LIDs, which no description changes.
unsigned flows_in_shifts(const Request& request, const Lfts& lfts) {
    const Fabric& fabric = request.fabric;
    std::vector<std::pair<Lid, SwitchIndex>> hosts;
    for (EndpointIndex port = 0; port < fabric.endpoint_count(); ++port) {
        const LidBlock block = request.lids.block(port);
        if (fabric.endpoints()[port].carries_traffic() && block.size > 0)
            hosts.emplace_back(block.base, fabric.endpoints()[port].attached_switch);
    }
    std::ranges::sort(hosts);
    unsigned most = 0;
    const std::size_t stride = (hosts.size() / most_shifts_judged + 1) | 1U;
    for (std::size_t shift = 1; shift < hosts.size(); shift += stride) {
        std::vector<unsigned> flows(fabric.link_count());
        for (std::size_t source = 0; source < hosts.size(); ++source) {
            const auto [lid, last] = hosts[(source + shift) % hosts.size()];
            for (SwitchIndex at = hosts[source].second; at != last;) {
                const LinkIndex link = fabric.link_index(at, lfts.entry(at, lid));
                most = std::max(most, ++flows[link]);
                at = fabric.links()[link].peer_switch;
            }
        }
    }
    return most;
}

struct Standing : Quality {
    Standing(const Request& request, const Candidate& candidate)
        : Quality(measure_quality(request, candidate.own->lfts)),
          shift_flows(flows_in_shifts(request, candidate.own->lfts)) {}

    bool crowds_shifts_beside(const Standing& goal) const {
        return shift_flows >
               goal.shift_flows + std::max(1U, goal.shift_flows / share_of_flows_tolerated);
    }

    unsigned shift_flows;
};

}  // namespace

bool has_grown(const Prover& prover) {
    const Fabric& fabric = prover.scene.request.fabric;
    return prover.start.delta.from_home.added &&
           switches_on_both(prover.start.state->home_routes(), fabric) < fabric.switch_count();
}

void use_new_cables(const Prover& prover, std::span<const Repairs::Repair> repairs, Candidate fresh,
                    Candidate& best) {
    const Request& request = prover.scene.request;
    const bool is_growing = has_grown(prover);
    const Standing goal(request, fresh);
    Standing reached(request, best);
    const auto is_near_goal = [&] {
        return reached.is_within(slightly_more, goal) && !reached.crowds_shifts_beside(goal) &&
               (!is_growing ||
                reached.bandwidth >= share_of_bandwidth_due_after_growth * goal.bandwidth);
    };
    const auto take_fresh = [&] {
        const bool can =
            fresh.own->vls.count == 1 && disturbance_with_waypoints(prover, fresh) == 0;
        if (can) best = std::move(fresh);
        return can;
    };
    // Its room for hosts that are yet to boot shows in no figure.
    if (is_growing && fresh.home && take_fresh()) return;
    for (const Repairs::Repair& repair : repairs) {
        if (is_near_goal()) return;
        std::optional<Candidate> other = prover.prove_repair(*best.engine, repair);
        if (!other) continue;
        const Standing offered(request, *other);
        if (offered.merit() <= reached.merit() || prover.disturbance(*other) > 0) continue;
        best = std::move(*other);
        reached = offered;
    }
    if (!is_near_goal() && !fresh.home &&
        (goal.merit() > reached.merit() || reached.is_within(slightly_more, goal)))
        take_fresh();
}

}  // namespace ibweave
