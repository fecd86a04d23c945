// Long or rare courses of events, which both the tests and the benchmark of repairs play.

#pragma once

#include "emulator/emulator.hpp"
#include "topology/generate/recipe.hpp"

namespace ibweave::testing {

/// From the arguments of `ibweave generate` that have no dashes, such as "mport 24 2".
Recipe recipe_of(const std::string& shape, const Damage& damage = {});

/// A generated fabric whose SM is on its first host. Nothing is routed yet.
class Episode {
public:
    explicit Episode(const Recipe& recipe, const Settings& settings = {});

    /// Throws std::runtime_error if the sweep finds no tables.
    Step play(const EventBatch& batch);

    /// The SM's switch is in the first wave, and the others are dealt out at random. The first
    /// batch takes the switches of all later waves down.
    std::vector<EventBatch> power_on(unsigned waves, std::uint64_t seed) const;

    /// The SM's switch loses all its cables to other switches, and gets them back.
    std::vector<EventBatch> isolation() const;

    /// The last leaf has one uplink, and gets the others one at a time.
    std::vector<EventBatch> uplinks_one_by_one() const;

    const Lfts& tables() { return emulator.subnet().unicast().lfts; }
    const Request& request() { return emulator.subnet().last().scene().request; }

    /// The tables that a rebalance would offer now.
    Lfts fresh_tables();

    Fabric fabric;
    EmulatedFabric emulated;
    Emulator emulator;
    std::uint64_t blanked = 0;  ///< Entries, in all sweeps so far.
    unsigned sweeps_with_blanks = 0;

private:
    EventBatch for_cables_of(SwitchIndex at, Event::Kind kind) const;
};

/// After each event of `replay --soak` that leaves a link busier than a host's own cable: the load
/// on the busiest link over a fresh routing's.
std::vector<double> drift_in_a_soak(Episode& episode, std::size_t events, std::uint64_t seed);

struct Homecoming {
    bool has_first_tables = false;
    std::uint64_t blanked = 0;  ///< Entries, in the sweeps that only bring parts back.
};

/// Routes the whole fabric, and then plays `batches`, of which only the first takes parts away.
Homecoming leave_and_return(Episode& episode, std::span<const EventBatch> batches);

struct ColdStart {
    double share_of_bandwidth = 0;  ///< Of a fresh routing's, in random permutations.
    bool advises_rebalance = false;
};

/// The first sweep meets only the first wave.
ColdStart power_on_cold(Episode& episode, unsigned waves, std::uint64_t seed);

/// The flows on the worst link of a shift, after uplinks_one_by_one.
unsigned shift_flows_after_new_uplinks(Episode& episode);

}  // namespace ibweave::testing
