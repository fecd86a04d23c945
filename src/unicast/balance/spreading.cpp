// Balance for networks without levels.
//
// Idea. Each host in turn gets the allowed steps that are cheapest under the others' loads, and
// this is repeated.
//
// Invariant. Only allowed steps are chosen, so safety does not depend on the loads.
//
// Cost. For each host and pass, one look at each allowed link. Sequential, as each sees the last.

#include "unicast/balance/spreading.hpp"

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
    Spreader(const UpDownContext& updown, Lfts& lfts)
        : updown_(updown),
          lfts_(lfts),
          loads_(updown.fabric.link_count()),
          flow_(lfts.switch_count()),
          steps_(updown.fabric.link_count()) {}

    Loads spread() && {
        for (int pass = 0; pass < spreading_passes; ++pass) {
            for (const Target& target : updown_.targets) {
                find_steps(target);
                for (const Lid lid : target.base_lids) {
                    if (pass > 0) take_off(target, lfts_.column(lid));
                    choose_steps(target, lfts_.column(lid));
                    add_loads(updown_, updown_.upstream(target), lfts_.column(lid), flow_, loads_);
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
        const AllowedSteps allowed = updown_.paths.allowed(target.at);
        const std::span<const float> slowness = updown_.slowness;
        Step* next = steps_.data();
        for (const SwitchIndex at : updown_.upstream(target)) {
            const LinkIndex first = updown_.fabric.link_index(at, management_port);
            for (const Link& link : updown_.fabric.links_of(at)) {
                if (!link.leads_to_switch()) continue;
                const LinkIndex index = first + number(link.port);
                *next = {index, at, link.peer_switch, slowness[index], link.port};
                next += allowed.allows(at, link.peer_switch) ? 1 : 0;
            }
        }
        step_count_ = next - steps_.data();
    }

    void take_off(const Target& target, std::span<const Port> column) {
        trace_flow(updown_, updown_.upstream(target), column, flow_);
        for (const SwitchIndex at : updown_.upstream(target))
            loads_[updown_.fabric.link_index(at, column[at])] -= flow_[at];
    }

    void choose_steps(const Target& target, std::span<Port> column) {
        offers_.assign(column.size(), Offer(std::numeric_limits<double>::infinity()));
        const std::span offers(offers_);
        const std::span loads(loads_);
        offers[target.at] = Offer(0);
        for (const Step& step : std::span(steps_).first(step_count_)) {
            const double weighted = (loads[step.link] + 1) * double{step.slowness};
            offers[step.from].improve(
                Offer(weighted * weighted + offers[step.to].price(), step.port));
        }
        for (const SwitchIndex at : updown_.upstream(target)) column[at] = offers[at].port();
    }

    const UpDownContext& updown_;
    Lfts& lfts_;
    Loads loads_;
    std::vector<std::int32_t> flow_;
    std::vector<Offer> offers_;  ///< By switch: its best way to the target.
    std::vector<Step> steps_;    ///< Those allowed towards the target, the nearest first.
    std::size_t step_count_ = 0;
};

}  // namespace

Loads spread_routes(const UpDownContext& updown, Lfts& lfts) {
    return Spreader(updown, lfts).spread();
}

}  // namespace ibweave
