// Balance for networks without levels.
//
// Idea. Each host in turn gets the allowed steps that are cheapest under the others' loads, and
// this is repeated.
//
// Invariant. Only allowed steps are chosen, so safety does not depend on the loads.
//
// Cost. For each host and pass, one look at each allowed link. Sequential, as each sees the last.

#include "unicast/spreading.hpp"

#include <algorithm>
#include <bit>

namespace ibweave {

namespace {

constexpr int spreading_passes = 3;

/// A price and the port that gives it, in one word that sorts by both. Which of two is cheaper is
/// anyone's guess, and the minimum of words takes no branch. The port replaces the lowest bits.
class Offer {
public:
    explicit Offer(double price, Port port = {})
        : bits_((std::bit_cast<std::uint64_t>(price) & ~port_bits) | number(port)) {}

    double price() const { return std::bit_cast<double>(bits_ & ~port_bits); }
    Port port() const { return static_cast<Port>(bits_ & port_bits); }
    void improve(Offer other) { bits_ = std::min(bits_, other.bits_); }

private:
    static constexpr std::uint64_t port_bits = 0xFF;
    std::uint64_t bits_;
};

class Spreader {
public:
    Spreader(const Terrain& terrain, UnicastTables& tables)
        : terrain_(terrain),
          tables_(tables),
          loads_(terrain.fabric.link_count()),
          flow_(tables.switch_count()),
          steps_(terrain.fabric.link_count()) {}

    Loads spread() && {
        for (int pass = 0; pass < spreading_passes; ++pass) {
            for (const Target& target : terrain_.targets) {
                find_steps(target);
                for (const Lid lid : target.base_lids) {
                    if (pass > 0) take_off(target, tables_.column(lid));
                    choose_steps(target, tables_.column(lid));
                    add_loads(terrain_, terrain_.upstream(target), tables_.column(lid), flow_,
                              loads_);
                }
            }
        }
        return std::move(loads_);
    }

private:
    struct Step {
        LinkIndex link;
        SwitchIndex from;
        SwitchIndex to;
        float slowness;
        Port port;
    };

    // A stored port may alias anything, so the loops work on local copies of the members.
    void find_steps(const Target& target) {
        const Approach approach = terrain_.paths.approach(target.at);
        const std::span<const float> slowness = terrain_.slowness;
        Step* next = steps_.data();
        for (const SwitchIndex at : terrain_.upstream(target)) {
            const LinkIndex first = terrain_.fabric.link_index(at, management_port);
            for (const Link& link : terrain_.fabric.links_of(at)) {
                if (!link.leads_to_switch()) continue;
                const LinkIndex index = first + number(link.port);
                *next = {index, at, link.peer_switch, slowness[index], link.port};
                next += approach.allows(at, link.peer_switch) ? 1 : 0;
            }
        }
        step_count_ = next - steps_.data();
    }

    void take_off(const Target& target, std::span<const Port> column) {
        trace_flow(terrain_, terrain_.upstream(target), column, flow_);
        for (const SwitchIndex at : terrain_.upstream(target))
            loads_[terrain_.fabric.link_index(at, column[at])] -= flow_[at];
    }

    void choose_steps(const Target& target, std::span<Port> column) {
        offers_.assign(column.size(), Offer(std::numeric_limits<double>::infinity()));
        const std::span offers(offers_);
        const std::span loads(loads_);
        offers[target.at] = Offer(0);
        for (const Step& step : std::span(steps_).first(step_count_)) {
            const double strain = (loads[step.link] + 1) * double{step.slowness};
            offers[step.from].improve(Offer(strain * strain + offers[step.to].price(), step.port));
        }
        for (const SwitchIndex at : terrain_.upstream(target)) column[at] = offers[at].port();
    }

    const Terrain& terrain_;
    UnicastTables& tables_;
    Loads loads_;
    std::vector<std::int32_t> flow_;
    std::vector<Offer> offers_;  ///< By switch: its best way to the target.
    std::vector<Step> steps_;    ///< Those allowed towards the target, the nearest first.
    std::size_t step_count_ = 0;
};

}  // namespace

Loads spread_routes(const Terrain& terrain, UnicastTables& tables) {
    return Spreader(terrain, tables).spread();
}

}  // namespace ibweave
