// Evens out the routes of a tree that is degraded or irregular.
//
// Idea. Three steps, each taken only where it pays.
//  1. The switches that could not join a main path take the cheapest way.
//  2. If a sample of the destinations shows that routes could share links less, all choose again.
//  3. Peaks are shaved: routes leave the links above a ceiling, in small pieces. First the
//     few links that stand out from the bulk, then the very top, by steps, while it comes down.
//
// Shaving breaks up main paths, which costs bandwidth. A link with the load of one whole
// destination is already as good as that destination's own cable, so below that load shaving goes
// on only while it is nearly free, and not at all on a regular tree.
//
// Invariant. Only allowed steps are chosen, so safety does not depend on anything here.
//
// Cost. A pass of step 2 looks at every link for every host; the others touch only the destinations
// concerned. The last steps are sequential, as each move must see the loads that the last one left.

#include "unicast/balance/balancing.hpp"

#include <algorithm>
#include <cstring>
#include <random>

#include "unicast/balance/parallel_moves.hpp"
#include "unicast/balance/route_mover.hpp"

namespace ibweave {

namespace {

// With many targets a link has so many chances to be chosen that the best of a few will do.
constexpr std::size_t many_targets = 256;
constexpr std::size_t steps_for_an_open_entry = 4;

constexpr std::size_t destinations_sampled = 48;
constexpr int most_rerouting_passes = 4;

// A pass of rerouting must spare a flow of a random permutation this many competing flows for each
// link and host that it looks at, within these limits.
constexpr double gain_due_per_step = 2.5e-9;
constexpr double least_gain_due = 0.001;
constexpr double most_gain_due = 0.25;

// Where flows meet more than this many, as in a tapered tree, the gain has to grow with them.
constexpr double usual_competing_flows = 4;

// An outlier is among this share of the links, and this far above one destination's load.
constexpr double share_of_outliers = 0.05;
constexpr double outlier_margin = 1.25;

// With more links than this above the final ceiling, a step down opens most destinations.
constexpr std::size_t most_links_to_shave_in_steps = 1000;

// Routes move in whole leaves, so a ceiling at the very bound is seldom met. The links left just
// above it would have every destination opened in vain, which only a small fabric can afford.
constexpr double slack = 1.003;

// Spread loads lie close together, so the last few percent would have nearly every route moved.
constexpr double close_enough = 1.06;

constexpr double first_step_down = 0.1;
constexpr double cautious_step_down = 0.01;
constexpr double negligible = 0.004;
constexpr int most_steps_down = 16;
constexpr int most_steps_in_vain = 3;

// In competing flows for each flow of a random permutation.
constexpr double nearly_free = 0.004;
constexpr double unlimited = std::numeric_limits<double>::infinity();

struct Destination {
    const Target* target;
    Lid lid;
};

class Balancer {
public:
    Balancer(const UpDownContext& updown, Lfts& lfts, Loads& loads)
        : updown_(updown), lfts_(lfts), loads_(loads), mover_(updown, lfts, loads) {
        for (const Target& target : updown.targets) {
            for (const Lid lid : target.base_lids) destinations_.push_back({&target, lid});
        }
    }

    void balance(double bound, const Workers& workers) {
        const double one_destination = updown_.fabric.host_count();
        reroute_while_it_pays(workers);
        approach(std::max(bound, one_destination), one_destination, workers);
        if (peak() <= one_destination) {
            const double budget = nearly_free * one_destination * one_destination * one_destination;
            lower_the_peak(bound, cautious_step_down, mover_.sharing_added() + budget);
        }
    }

    void reroute_while_it_pays(const Workers& workers) {
        for (int pass = 0; pass < most_rerouting_passes && rerouting_pays(); ++pass)
            reroute(workers);
    }

    void lower_peak(double floor) { lower_the_peak(floor, first_step_down, unlimited); }

    void lower_peak_thriftily(double floor) {
        lower_the_peak(floor, first_step_down, unlimited, true);
    }

    void shave_peak() { shave(std::max(load_of_the_bulk(), (1 - 2 * first_step_down) * peak())); }

private:
    double weighted(LinkIndex link) const { return loads_[link] * double{updown_.slowness[link]}; }

    double peak() const { return highest_load(updown_, loads_); }

    double load_of_the_bulk() const {
        std::vector<double> loads;
        for (LinkIndex link = 0; link < loads_.size(); ++link) {
            if (loads_[link] > 0) loads.push_back(weighted(link));
        }
        const auto outliers =
            static_cast<std::ptrdiff_t>(share_of_outliers * static_cast<double>(loads.size()));
        if (loads.empty()) return 0;
        std::ranges::nth_element(loads, loads.begin() + outliers, std::greater{});
        return loads[outliers];
    }

    /// A floor below the bulk is out of reach, and shaving straight down to it costs bandwidth.
    void approach(double floor, double one_destination, const Workers& workers) {
        const double bulk = load_of_the_bulk();
        if (bulk < floor && links_above(slack * floor).size() > most_links_to_shave_in_steps) {
            shave_outliers(slack * floor, workers);
            lower_peak(slack * floor);
        } else {
            // The mover knows what the leaves' cables must carry, but not what a cut's must.
            const double on_a_cut =
                floor > outlier_margin * load_floor(updown_) ? slack * floor : 0;
            shave_outliers(std::max({bulk, outlier_margin * one_destination, on_a_cut}), workers);
            lower_peak(floor);
        }
    }

    RouteMover& open(const Destination& destination) {
        mover_.open(*destination.target, destination.lid);
        return mover_;
    }

    void move_all(double ceiling, const Workers& workers,
                  const std::function<void(RouteMover&, const Destination&)>& move) {
        mover_.close();
        move_side_by_side(updown_, lfts_, loads_, ceiling, workers,
                          [&](RouteMover& mover, const Target& target) {
                              for (const Lid lid : target.base_lids) move(mover, {&target, lid});
                          });
    }

    /// How many others a flow of a random permutation meets on all its links, at most.
    double competing_flows() const {
        const double hosts = updown_.fabric.host_count();
        double pairs = 0;
        for (LinkIndex link = 0; link < loads_.size(); ++link)
            pairs += loads_[link] * weighted(link);
        return pairs / (hosts * hosts * hosts);
    }

    bool rerouting_pays() {
        if (destinations_.empty()) return false;
        double saved = 0;
        for (std::size_t sample = 0; sample < destinations_sampled; ++sample)
            saved += open(destinations_[sampler_() % destinations_.size()]).reconsider_all();
        const double hosts = updown_.fabric.host_count();
        const double steps = hosts * static_cast<double>(updown_.graph.link_count());
        const double gain = saved / (destinations_sampled * hosts * hosts) /
                            std::max(1.0, competing_flows() / usual_competing_flows);
        return gain > std::clamp(steps * gain_due_per_step, least_gain_due, most_gain_due);
    }

    void reroute(const Workers& workers) {
        move_all(unlimited, workers, [](RouteMover& mover, const Destination& destination) {
            mover.open(*destination.target, destination.lid);
            mover.reconsider_all();
        });
    }

    std::vector<Hop> links_above(double ceiling) {
        mover_.set_ceiling(ceiling);
        std::vector<Hop> overloaded;
        std::ranges::copy_if(updown_.hops, std::back_inserter(overloaded),
                             [&](const Hop& hop) { return mover_.is_above_ceiling(hop.link); });
        return overloaded;
    }

    /// Moves one LID's routes off those of `overloaded` that still are. Returns the price saved.
    double unload(RouteMover& mover, const Destination& destination,
                  std::span<const Hop> overloaded) const {
        const std::span<const Port> column = std::as_const(lfts_).column(destination.lid);
        const bool concerned = std::ranges::any_of(overloaded, [&](const Hop& hop) {
            return column[hop.from] == hop.port && mover.is_above_ceiling(hop.link);
        });
        if (!concerned) return 0;
        mover.open(*destination.target, destination.lid);
        return mover.reconsider_overloaded();
    }

    void shave_outliers(double ceiling, const Workers& workers) {
        const std::vector<Hop> overloaded = links_above(ceiling);
        if (overloaded.empty()) return;
        move_all(ceiling, workers, [&](RouteMover& mover, const Destination& destination) {
            unload(mover, destination, overloaded);
        });
    }

    /// Returns whether routes moved and there is sharing left to spend.
    bool shave(double ceiling, double most_sharing = unlimited) {
        const std::vector<Hop> overloaded = links_above(ceiling);
        double saved = 0;
        for (const Destination& destination : destinations_) {
            if (mover_.sharing_added() > most_sharing) return false;
            saved += unload(mover_, destination, overloaded);
        }
        return saved > 0;
    }

    /// The step is halved whenever its ceiling is missed.
    void lower_the_peak(double floor, double step, double most_sharing, bool is_thrifty = false) {
        int in_vain = 0;
        for (int round = 0; round < most_steps_down && peak() > (1 + negligible) * floor &&
                            in_vain < most_steps_in_vain;
             ++round) {
            const double before = peak();
            const double ceiling = std::max(floor, before * (1 - step));
            if (is_thrifty && before <= close_enough * floor &&
                links_above(ceiling).size() > most_links_to_shave_in_steps)
                return;
            if (!shave(ceiling, most_sharing)) return;
            if (peak() > ceiling) step /= 2;
            in_vain = (1 + negligible) * peak() < before ? 0 : in_vain + 1;
        }
    }

    const UpDownContext& updown_;
    Lfts& lfts_;
    Loads& loads_;
    RouteMover mover_;
    std::vector<Destination> destinations_;
    std::mt19937 sampler_;  ///< Its default seed keeps the result repeatable.
};

}  // namespace

bool route_open_entries(const UpDownContext& updown, Lfts& lfts, Loads& loads,
                        const Workers& workers) {
    const auto has_any = [&](Lid lid) {
        const std::span<const Port> column = std::as_const(lfts).column(lid);
        return std::memchr(column.data(), number(no_port), column.size()) != nullptr;
    };
    if (std::ranges::none_of(updown.targets, [&](const Target& target) {
            return std::ranges::any_of(target.base_lids, has_any);
        }))
        return false;
    const std::size_t fewest_steps =
        updown.targets.size() < many_targets ? updown.hops.size() : steps_for_an_open_entry;
    move_side_by_side(updown, lfts, loads, unlimited, workers,
                      [&](RouteMover& mover, const Target& target) {
                          for (const Lid lid : target.base_lids) {
                              if (!has_any(lid)) continue;
                              mover.open(target, lid);
                              mover.route_open_entries(fewest_steps);
                          }
                      });
    return true;
}

void balance_routes(const UpDownContext& updown, Lfts& lfts, Loads& loads, double bound,
                    const Workers& workers) {
    Balancer(updown, lfts, loads).balance(bound, workers);
}

void rebalance_routes(const UpDownContext& updown, Lfts& lfts, Loads& loads,
                      const Workers& workers) {
    Balancer balancer(updown, lfts, loads);
    balancer.reroute_while_it_pays(workers);
    balancer.lower_peak(least_possible_peak(updown));
}

void lower_peak(const UpDownContext& updown, Lfts& lfts, Loads& loads, double floor) {
    Balancer(updown, lfts, loads).lower_peak_thriftily(floor);
}

void shave_peak(const UpDownContext& updown, Lfts& lfts, Loads& loads) {
    Balancer(updown, lfts, loads).shave_peak();
}

}  // namespace ibweave
