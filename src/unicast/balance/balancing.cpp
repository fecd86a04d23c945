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

constexpr std::size_t destinations_sampled = 48;
constexpr int most_rerouting_passes = 4;

// A pass of rerouting must spare a flow of a random permutation this many competing flows for each
// link and host that it looks at, within these limits.
constexpr double gain_due_per_step = 2.5e-9;
constexpr double least_gain_due = 0.001;
constexpr double most_gain_due = 0.25;

// An outlier is among this share of the links, and this far above one destination's load.
constexpr double share_of_outliers = 0.05;
constexpr double outlier_margin = 1.25;

// With more links than this above the final ceiling, a step down opens most destinations.
constexpr std::size_t most_links_to_shave_in_steps = 1000;

// Routes move in whole leaves, so a ceiling at the very bound is seldom met. The links left just
// above it would have every destination opened in vain, which only a small fabric can afford.
constexpr double slack = 1.003;

constexpr double first_step_down = 0.1;
constexpr double cautious_step_down = 0.01;
constexpr double negligible = 0.004;
constexpr int most_steps_down = 16;
constexpr int most_steps_in_vain = 3;
constexpr int most_relief_rounds = 2;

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

    bool balance(const Workers& workers) {
        const bool regular = !route_open_entries(workers) && leaves_are_equally_full();
        const double one_destination = updown_.fabric.host_count();
        const double bound = least_possible_peak(updown_);
        if (regular && peak() <= one_destination) return true;
        reroute_while_it_pays(workers);
        approach(std::max(bound, one_destination), one_destination, workers);
        if (peak() <= one_destination) {
            const double budget = nearly_free * one_destination * one_destination * one_destination;
            lower_the_peak(bound, cautious_step_down, mover_.sharing_added() + budget);
        }
        return regular;
    }

    void reroute_while_it_pays(const Workers& workers) {
        for (int pass = 0; pass < most_rerouting_passes && rerouting_pays(); ++pass)
            reroute(workers);
    }

    void lower_peak(double floor) { lower_the_peak(floor, first_step_down, unlimited); }

    void shave_peak() { shave(std::max(load_of_the_bulk(), (1 - 2 * first_step_down) * peak())); }

    void relieve_links(double ceiling) {
        mover_.keep_idle_entries();
        for (int round = 0; round < most_relief_rounds && peak() > ceiling; ++round) {
            if (!shave(ceiling)) return;
        }
    }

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
            shave_outliers(std::max(bulk, outlier_margin * one_destination), workers);
            lower_peak(floor);
        }
    }

    RouteMover& open(const Destination& destination) {
        mover_.open(*destination.target, destination.lid);
        return mover_;
    }

    bool leaves_are_equally_full() const {
        const auto hosts = [](const Target& target) { return target.base_lids.size(); };
        return std::ranges::adjacent_find(updown_.targets, std::not_equal_to{}, hosts) ==
               updown_.targets.end();
    }

    /// Returns whether there were any.
    bool route_open_entries(const Workers& workers) {
        const auto has_any = [&](Lid lid) {
            const std::span<const Port> column = lfts_.column(lid);
            return std::memchr(column.data(), number(no_port), column.size()) != nullptr;
        };
        if (std::ranges::none_of(destinations_, has_any, &Destination::lid)) return false;
        move_side_by_side(updown_, lfts_, loads_, unlimited, workers,
                          [&](RouteMover& mover, const Target& target) {
                              for (const Lid lid : target.base_lids) {
                                  if (!has_any(lid)) continue;
                                  mover.open(target, lid);
                                  mover.route_open_entries();
                              }
                          });
        return true;
    }

    bool rerouting_pays() {
        if (destinations_.empty()) return false;
        double saved = 0;
        for (std::size_t sample = 0; sample < destinations_sampled; ++sample)
            saved += open(destinations_[sampler_() % destinations_.size()]).reconsider_all();
        const double hosts = updown_.fabric.host_count();
        const double steps = hosts * static_cast<double>(updown_.graph.link_count());
        const double gain = saved / (destinations_sampled * hosts * hosts);
        return gain > std::clamp(steps * gain_due_per_step, least_gain_due, most_gain_due);
    }

    void reroute(const Workers& workers) {
        move_side_by_side(updown_, lfts_, loads_, unlimited, workers,
                          [&](RouteMover& mover, const Target& target) {
                              for (const Lid lid : target.base_lids) {
                                  mover.open(target, lid);
                                  mover.reconsider_all();
                              }
                          });
    }

    std::vector<LinkIndex> links_above(double ceiling) {
        mover_.set_ceiling(ceiling);
        std::vector<LinkIndex> overloaded;
        for (LinkIndex link = 0; link < loads_.size(); ++link) {
            if (mover_.is_above_ceiling(link)) overloaded.push_back(link);
        }
        return overloaded;
    }

    /// Moves one LID's routes off those of `overloaded` that still are. Returns the price saved.
    double unload(RouteMover& mover, const Destination& destination,
                  std::span<const LinkIndex> overloaded) const {
        const std::span<const Port> column = lfts_.column(destination.lid);
        const bool concerned = std::ranges::any_of(overloaded, [&](LinkIndex index) {
            const Link& link = updown_.fabric.links()[index];
            return column[link.owner] == link.port && mover.is_above_ceiling(index);
        });
        if (!concerned) return 0;
        mover.open(*destination.target, destination.lid);
        return mover.reconsider_overloaded();
    }

    void shave_outliers(double ceiling, const Workers& workers) {
        const std::vector<LinkIndex> overloaded = links_above(ceiling);
        if (overloaded.empty()) return;
        move_side_by_side(updown_, lfts_, loads_, ceiling, workers,
                          [&](RouteMover& mover, const Target& target) {
                              for (const Lid lid : target.base_lids)
                                  unload(mover, {&target, lid}, overloaded);
                          });
    }

    /// Returns whether routes moved and there is sharing left to spend.
    bool shave(double ceiling, double most_sharing = unlimited) {
        const std::vector<LinkIndex> overloaded = links_above(ceiling);
        double saved = 0;
        for (const Destination& destination : destinations_) {
            if (mover_.sharing_added() > most_sharing) return false;
            saved += unload(mover_, destination, overloaded);
        }
        return saved > 0;
    }

    /// The step is halved whenever its ceiling is missed.
    void lower_the_peak(double floor, double step, double most_sharing) {
        int in_vain = 0;
        for (int round = 0; round < most_steps_down && peak() > (1 + negligible) * floor &&
                            in_vain < most_steps_in_vain;
             ++round) {
            const double before = peak();
            const double ceiling = std::max(floor, before * (1 - step));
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

bool balance_routes(const UpDownContext& updown, Lfts& lfts, Loads& loads, const Workers& workers) {
    return Balancer(updown, lfts, loads).balance(workers);
}

void rebalance_routes(const UpDownContext& updown, Lfts& lfts, Loads& loads,
                      const Workers& workers) {
    Balancer balancer(updown, lfts, loads);
    balancer.reroute_while_it_pays(workers);
    balancer.lower_peak(least_possible_peak(updown));
}

void lower_peak(const UpDownContext& updown, Lfts& lfts, Loads& loads, double floor) {
    Balancer(updown, lfts, loads).lower_peak(floor);
}

void shave_peak(const UpDownContext& updown, Lfts& lfts, Loads& loads) {
    Balancer(updown, lfts, loads).shave_peak();
}

void relieve_links(const UpDownContext& updown, Lfts& lfts, Loads& loads, double ceiling) {
    Balancer(updown, lfts, loads).relieve_links(ceiling);
}

}  // namespace ibweave
