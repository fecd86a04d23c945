// The LIDs after the base LID, as alternative paths.
//
// Idea. The hosts of a switch form pools, and at each offset the hosts of a pool trade the routes
// of their base LIDs, but for the last step. That adds no turn, and gives every offset exactly the
// loads of the base LIDs. In a tree, a pool with too few hosts gets new routes to trade.
//
// Where some source still sends too many of a host's LIDs by one port, it chooses again, and other
// routes then leave the links that this has overloaded. An offset that ends up with a busier link
// than is allowed is made again, from base LIDs alone and with balance before diversity. In a
// direct network that is done at once, as there is little room to move. If that fails too, the
// traded routes stay as they are.
//
// Invariant. Only allowed steps are chosen, and the base LIDs are not touched.
//
// Cost. For each LID, a copy and a comparison with its host's earlier LIDs, in parallel over the
// leaves. The moves are sequential, and a whole tree needs none.

#include "unicast/balance/further_lids.hpp"

#include <algorithm>
#include <numeric>

#include "topology/recognise/classification.hpp"
#include "unicast/balance/diverging.hpp"
#include "unicast/balance/relief.hpp"

namespace ibweave {

namespace {

/// Where all links are at the ceiling, it takes a long chain of moves to make room.
constexpr int most_rounds_kept_apart = 12;

/// The place in a pool of the host whose routes another takes. Hosts go round in the largest teams
/// that fit both the pool and the LIDs, so that few different sets of routes arise.
std::size_t lender(std::size_t host, unsigned offset, std::size_t pool_size, unsigned lmc) {
    const std::size_t team = std::gcd(pool_size, std::size_t{1} << lmc);
    return (host / team + offset / team) * team % pool_size + (host + offset) % team;
}

class OffsetRouter {
public:
    OffsetRouter(const UpDownContext& updown, const LoadModel& model, const Loads& loads,
                 Lfts& lfts)
        : updown_(updown),
          base_loads_(loads),
          lfts_(lfts),
          lids_(model.lids),
          workers_(model.workers),
          pools_(form_pools(updown_, lids_, lfts_, workers_)),
          sources_(updown_.hierarchy.host_switches),
          base_peak_(highest_load(updown, loads)) {
        std::ranges::sort(sources_);
    }

    void route() {
        const bool is_a_tree = !is_direct(updown_.fabric);
        if (is_a_tree) diverge_in_small_pools(updown_, lids_, pools_, lfts_, workers_);
        for (unsigned offset = 1; offset < 1U << lids_.lmc(); ++offset) {
            if (is_a_tree && route_offset(offset, Diversity::BeforeBalance)) continue;
            if (!route_offset(offset, Diversity::AfterBalance)) copy_routes(offset, false);
        }
    }

private:
    using Crowded = std::vector<std::vector<std::vector<SwitchIndex>>>;

    /// Returns whether it is as balanced as the base LIDs.
    bool route_offset(unsigned offset, Diversity diversity) {
        const bool are_all_base_routes = copy_routes(offset, diversity == Diversity::BeforeBalance);
        const LidOffset further(updown_, lids_, offset, offset);
        Loads loads = are_all_base_routes
                          ? base_loads_
                          : count_loads(updown_, further.targets(), lfts_, workers_);
        Relief relief(updown_, lfts_, loads, ceiling_of_an_offset * base_peak_, further, diversity);
        // Where there is little room, most tries are in vain, so only a lone port is worth one.
        const bool keeps_apart = diversity == Diversity::BeforeBalance;
        const Crowded crowded = find_crowded(further, keeps_apart ? 1 : offset);
        for (std::size_t position = 0; position < crowded.size(); ++position) {
            const Target& target = further.targets()[position];
            for (std::size_t host = 0; host < crowded[position].size(); ++host) {
                if (!crowded[position][host].empty())
                    relief.settle(target, target.base_lids[host], crowded[position][host]);
            }
        }
        const double limit = limit_of_an_offset * base_peak_;
        if (keeps_apart) relief.unload_links();
        relief.unload_down_to(limit, keeps_apart ? most_rounds_kept_apart : 0);
        return highest_load(updown_, loads) <= limit;
    }

    /// Returns whether all are copied from base LIDs.
    bool copy_routes(unsigned offset, bool takes_diverged) {
        const auto origin = [&](const RoutePool& pool) {
            return takes_diverged ? offset - offset % static_cast<unsigned>(pool.size()) : 0;
        };
        workers_.for_each(pools_.size(), [&](std::size_t position, unsigned) {
            for (const RoutePool& pool : pools_[position]) {
                for (std::size_t host = 0; host < pool.size(); ++host)
                    copy_column(pool[lender(host, offset, pool.size(), lids_.lmc())] + origin(pool),
                                pool[host] + offset, updown_.targets[position].at);
            }
        });
        std::size_t copied = 0;
        for (const std::vector<RoutePool>& some : pools_) {
            for (const RoutePool& pool : some) copied += origin(pool) == 0 ? pool.size() : 0;
        }
        return copied == updown_.fabric.host_count();
    }

    void copy_column(Lid from, Lid to, SwitchIndex last) {
        if (from == to) return;
        const std::span<Port> column = lfts_.column(to);
        const Port host_port = column[last];
        std::ranges::copy(lfts_.column(from), column.begin());
        column[last] = host_port;
    }

    /// By target and host.
    Crowded find_crowded(const LidOffset& further, unsigned fewest) const {
        Crowded crowded(further.targets().size());
        workers_.for_each(crowded.size(), [&](std::size_t position, unsigned) {
            const Target& target = further.targets()[position];
            std::vector<std::uint8_t> shares(lfts_.switch_count());
            for (const Lid lid : target.base_lids)
                crowded[position].push_back(
                    further.find_crowded(lfts_, target.at, lid, sources_, shares, fewest));
        });
        return crowded;
    }

    const UpDownContext& updown_;
    const Loads& base_loads_;
    Lfts& lfts_;
    const LidMap& lids_;
    const Workers& workers_;
    std::vector<std::vector<RoutePool>> pools_;
    std::vector<SwitchIndex> sources_;
    double base_peak_;
};

}  // namespace

void route_further_lids(const UpDownContext& updown, const LoadModel& model, const Loads& loads,
                        Lfts& lfts) {
    if (model.lids.lmc() > 0) OffsetRouter(updown, model, loads, lfts).route();
}

}  // namespace ibweave
