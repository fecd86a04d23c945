// The 3D-torus thesis, on a router of its day: one cycle for a link and one for routing, and flits
// of 32 bits. Unless a setting says otherwise, packets have 16 flits and buffers hold two.

#include "theses/experiments/theses.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "network/grid_routing.hpp"
#include "theses/experiments/whole_grid.hpp"
#include "traffic/patterns.hpp"
#include "traffic/run.hpp"

namespace ibweave {

namespace {

using Scheme = GridRouting::Scheme;

constexpr unsigned payload_flits = 16;
constexpr unsigned flit_bits = 32;

/// The hosts form a square, as a transpose needs.
std::shared_ptr<const WholeGrid> torus_of(Size size) {
    return std::make_shared<WholeGrid>(
        size == Size::Full ? std::array{6U, 6U, 9U} : std::array{3U, 3U, 4U}, true);
}

/// A scheme with all its packets on one VL, which is wrong on a torus.
class WithoutDatelines : public GridRouting {
public:
    using GridRouting::GridRouting;

    void route(const Header& header, const Position& position,
               std::vector<Exit>& exits) const override {
        GridRouting::route(header, position, exits);
        for (Exit& exit : exits) exit.vls = mask_of(Vl{0});
    }
};

struct TorusCase {
    std::shared_ptr<const WholeGrid> torus;
    double load = 1;
    std::string pattern = "uniform";
    Scheme scheme = Scheme::PacketCopy;
    Switching switching = Switching::CutThrough;
    unsigned packet_flits = payload_flits;
    unsigned buffer_flits = 2 * payload_flits;
    bool by_unicast = false;
    bool drains = true;
    Time least_window = 0;
};

template <typename Router = GridRouting>
RunResult run_on_torus(const TorusCase& which, std::uint64_t seed) {
    const auto& [fabric, embedding] = *which.torus;
    const Workload workload = make_workload(fabric, {which.pattern, which.packet_flits}, {}, seed);
    const Time window = std::max<Time>(fabric.host_count() > 100 ? 1500 : 300, which.least_window);
    return simulate(fabric, Router(fabric, embedding, which.scheme, workload.groups),
                    {.switching = which.switching,
                     .packet_flits = which.packet_flits,
                     .buffer_flits = which.buffer_flits,
                     .link_delay = 1,
                     .switch_delay = 0,
                     .route_delay = 1},
                    workload,
                    {which.load, window / 2, window, which.by_unicast, seed, which.drains});
}

auto measures_on_torus(const TorusCase& which) {
    return remembered([=](std::uint64_t seed) { return run_on_torus(which, seed).measures; });
}

/// Of unicasts, each of which takes a shortest way.
double latency_when_empty(const Measures& measures) {
    return 2 * (measures.link_flits_per_delivered + 1) + payload_flits;
}

/// Under uniform traffic: what the links of the longest rings can carry, or else those of the
/// hosts.
double capacity_of(const WholeGrid& torus) {
    const unsigned side = torus.embedding.grid.axes().back().side;
    const unsigned hops_round_a_ring = side * side / 4;
    return std::min(1.0, 2.0 * side / hops_round_a_ring);
}

/// The rival's cost over the scheme's: of time for a flit at full load, and else of latency.
template <typename Own>
Design::Measure cost_ratio(const Own& own, const TorusCase& rival) {
    return [own, rival](std::uint64_t seed) {
        const Measures theirs = run_on_torus(rival, seed).measures;
        return rival.drains ? Sample{theirs.latency_mean / own(seed).latency_mean,
                                     theirs.latency_mean / latency_when_empty(own(seed))}
                            : Sample{own(seed).throughput / theirs.throughput,
                                     capacity_of(*rival.torus) / theirs.throughput};
    };
}

/// A list of addresses, or one bit for each host if that is shorter. The first address is among the
/// flits of any packet.
unsigned list_flits(const Fabric& fabric, std::size_t destinations) {
    const auto bits = std::min<std::size_t>(
        (destinations - 1) * std::bit_width(fabric.host_count() - 1), fabric.host_count());
    return static_cast<unsigned>((bits + flit_bits - 1) / flit_bits);
}

/// The flits that one packet and its copies put on the links between switches.
double flits_on_links(const Fabric& fabric, const Routing& routing, const Header& header,
                      LinkIndex entrance) {
    const std::vector<std::int32_t> credits(std::size_t{fabric.link_count()} * routing.vls());
    double flits = 0;
    for (std::vector pending{std::pair(header, entrance)}; !pending.empty();) {
        const auto [copy, link] = pending.back();
        pending.pop_back();
        std::vector<Exit> exits;
        routing.route(copy, {fabric.links()[link].owner, link, Vl{}, credits}, exits);
        for (const Exit& exit : exits) {
            if (!fabric.links()[exit.link].leads_to_switch()) continue;
            flits += payload_flits + list_flits(fabric, exit.header.destinations->size());
            pending.emplace_back(exit.header, fabric.reverse(exit.link));
        }
    }
    return flits;
}

Sample link_use_saved(const WholeGrid& torus, unsigned receivers, std::uint64_t seed) {
    const Fabric& fabric = torus.fabric;
    std::vector<Group> groups =
        make_workload(fabric, {fmt::format("multicast:{}", receivers)}, {}, seed).groups;
    groups.resize(std::min<std::size_t>(groups.size(), 64));
    const GridRouting routing(fabric, torus.embedding, Scheme::PacketCopy, groups);
    double copied = 0;
    double repeated = 0;
    for (std::size_t group = 0; group < groups.size(); ++group) {
        const EndpointIndex source = groups[group].senders.front();
        const LinkIndex entrance = fabric.link_to(source);
        copied += flits_on_links(fabric, routing, routing.address_group(source, group), entrance);
        for (const EndpointIndex host : groups[group].receivers)
            repeated += flits_on_links(fabric, routing, {.destinations = share({host})}, entrance);
    }
    return {repeated / copied,
            repeated / static_cast<double>(groups.size() * receivers * payload_flits)};
}

/// Here the whole list travels with every copy, which errs against the scheme.
Design::Measure copy_beside_unicast(const std::shared_ptr<const WholeGrid>& torus,
                                    unsigned receivers, bool is_saturated,
                                    bool are_lists_free = false) {
    return [=](std::uint64_t seed) {
        const unsigned length =
            payload_flits + (are_lists_free ? 0 : list_flits(torus->fabric, receivers));
        const double useful = static_cast<double>(payload_flits) / length;
        TorusCase which{torus, (is_saturated ? 1.0 : 0.1) / receivers,
                        fmt::format("multicast:{}", receivers)};
        which.buffer_flits = 2 * length;
        which.drains = !is_saturated;
        which.least_window = Time{4} * payload_flits * receivers;
        which.by_unicast = true;
        const Measures repeated = run_on_torus(which, seed).measures;
        which.by_unicast = false;
        which.packet_flits = length;
        which.load /= useful;
        const Measures copied = run_on_torus(which, seed).measures;
        return is_saturated ? Sample{useful * copied.throughput / repeated.throughput,
                                     1 / repeated.throughput}
                            : Sample{repeated.latency_mean / copied.latency_mean};
    };
}

template <typename Router = GridRouting>
Design::Measure share_drained(const TorusCase& which) {
    return [which](std::uint64_t seed) {
        const RunResult run = run_on_torus<Router>(which, seed);
        return Sample{static_cast<double>(run.flits_delivered) / static_cast<double>(run.flits_due),
                      1};
    };
}

Design::Measure proof_on_any_torus(Scheme scheme, unsigned longest_side) {
    return [=](std::uint64_t seed) {
        std::mt19937_64 random(seed);
        std::array<unsigned, 3> sides{};
        for (unsigned& side : sides)
            side = 3 + static_cast<unsigned>(random() % (longest_side - 2));
        const WholeGrid torus(sides, true);
        return Sample{
            GridRouting(torus.fabric, torus.embedding, scheme).is_deadlock_free() ? 1.0 : 0.0, 1};
    };
}

}  // namespace

Design torus_switching(Size size) {
    Design design{"How many times better cut-through is, under uniform traffic",
                  "the latency of an empty torus, and the links of its longest rings"};
    const auto torus = torus_of(size);
    for (const double load : {0.05, 0.25, 1.0}) {
        const std::string what = load < 1 ? fmt::format("latency at load {}", load) : "throughput";
        for (const unsigned buffer : {16U, 32U}) {
            TorusCase which{
                .torus = torus, .load = load, .buffer_flits = buffer, .drains = load < 1};
            const auto own = measures_on_torus(which);
            const auto add = [&](Switching switching, const char* name, Role role) {
                which.switching = switching;
                design.add({fmt::format("{}, {}-flit buffers, beside {}", what, buffer, name),
                            above(1), role, role == Role::Test && switching == Switching::Wormhole},
                           cost_ratio(own, which));
            };
            add(Switching::Wormhole, "wormhole", Role::Test);
            if (buffer == 16) continue;
            add(Switching::StoreAndForward, "store-and-forward", Role::Test);
            which.buffer_flits = 4;
            if (load == 1) add(Switching::Wormhole, "wormhole with 4", Role::HoldingControl);
        }
    }
    design.add({"throughput, 128-flit buffers beside 16-flit ones", above(1.1)},
               cost_ratio(measures_on_torus({.torus = torus, .buffer_flits = 128, .drains = false}),
                          {.torus = torus, .buffer_flits = 16, .drains = false}));
    return design;
}

Design torus_adaptivity(Size size) {
    Design design{"Mean latency in dimension order over that of adaptive routing, on as many VLs",
                  "the latency of an empty torus"};
    const auto torus = torus_of(size);
    for (const auto& [pattern, highest] :
         {std::pair("uniform", 0.45), {"transpose", 0.15}, {"hotspot:1", 0.15}}) {
        for (const double load : {highest / 9, highest / 3, highest * 2 / 3, highest}) {
            design.add({fmt::format("escape VLs, {} at load {:.2f}", pattern, load), above(1),
                        Role::Test, true},
                       cost_ratio(measures_on_torus({torus, load, pattern, Scheme::AdaptiveEscape}),
                                  {torus, load, pattern, Scheme::OrderedEscape}));
        }
    }
    for (const auto& [pattern, load] : {std::pair("transpose", 0.15), {"uniform", 0.3}})
        design.add({fmt::format("backward moves first, {} at load {}", pattern, load)},
                   cost_ratio(measures_on_torus({torus, load, pattern, Scheme::Adaptive}),
                              {torus, load, pattern}));
    design.add({"escape VLs under store-and-forward, uniform at load 0.15", above(1),
                Role::FailingControl, true},
               cost_ratio(measures_on_torus({torus, 0.15, "uniform", Scheme::AdaptiveEscape,
                                             Switching::StoreAndForward}),
                          {torus, 0.15, "uniform", Scheme::OrderedEscape}));
    return design;
}

/// "Greatly" is taken to mean by half again, which is a third fewer flits.
Design torus_packet_copy(Size size) {
    Design design{"How many times better packet copy is than repeated unicast, lists included",
                  "one link for each receiver, which takes one flit in a cycle"};
    const auto torus = torus_of(size);
    const std::vector<unsigned> counts =
        size == Size::Full ? std::vector{4U, 16U, 64U, 128U} : std::vector{4U, 16U};
    const auto add_link_use = [&](unsigned receivers, Role role) {
        design.add({fmt::format("flits on links, groups of {}", receivers), above(1.5), role},
                   [=](std::uint64_t seed) { return link_use_saved(*torus, receivers, seed); });
    };
    for (const unsigned receivers : counts) add_link_use(receivers, Role::Test);
    for (const unsigned receivers : std::span(counts).first(counts.size() - 1)) {
        const auto add = [&](const char* what, Role role, Design::Measure measure) {
            design.add({fmt::format("{} receivers, {}", receivers, what), above(1.5), role, true},
                       std::move(measure));
        };
        add("saturated throughput", Role::Test, copy_beside_unicast(torus, receivers, true));
        add("the same if lists were free", Role::Aside,
            copy_beside_unicast(torus, receivers, true, true));
        add("latency at load 0.1", Role::Aside, copy_beside_unicast(torus, receivers, false));
    }
    add_link_use(2, Role::FailingControl);
    return design;
}

Design torus_deadlock_freedom(Size size) {
    Design design{"The share of a saturated run's flits that arrive, or 1 for a proof",
                  "all flits"};
    const auto torus = std::make_shared<const WholeGrid>(
        size == Size::Full ? std::array{4U, 4U, 6U} : std::array{3U, 3U, 6U}, true);
    for (const auto& [scheme, name] : {std::pair(Scheme::PacketCopy, "dimension order"),
                                       {Scheme::Adaptive, "backward moves first"},
                                       {Scheme::AdaptiveEscape, "escape VLs"}}) {
        design.add({fmt::format("{}, proof on a random torus", name), always_one},
                   proof_on_any_torus(scheme, size == Size::Full ? 7 : 5));
        for (const auto& [switching, how, buffer] :
             {std::tuple(Switching::CutThrough, "cut-through", 16U),
              {Switching::Wormhole, "wormhole", 4U},
              {Switching::StoreAndForward, "store-and-forward", 16U}})
            design.add(
                {fmt::format("{}, {}", name, how), always_one},
                share_drained({torus, 1, "uniform", scheme, switching, payload_flits, buffer}));
    }
    TorusCase copies{.torus = torus, .load = 0.125, .pattern = "multicast:8", .buffer_flits = 16};
    design.add({"packet copy, cut-through", always_one}, share_drained(copies));
    copies.switching = Switching::Wormhole;
    copies.buffer_flits = 4;
    design.add({"packet copy, wormhole", always_one, Role::FailingControl}, share_drained(copies));
    design.add({"dimension order on one VL, wormhole", always_one, Role::FailingControl},
               share_drained<WithoutDatelines>(
                   {.torus = torus, .switching = Switching::Wormhole, .buffer_flits = 4}));
    return design;
}

}  // namespace ibweave
