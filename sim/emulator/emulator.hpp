#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "control/offline_subnet.hpp"
#include "emulator/emulated_fabric.hpp"
#include "fabric/differences.hpp"
#include "jobs/job_pace.hpp"
#include "metrics/multicast_load.hpp"

namespace ibweave {

/// What one sweep found and did.
struct Step {
    std::vector<Difference> differences;
    std::vector<Endpoint> cut_off;  ///< Hosts that run, but not in the SM's part.
    std::vector<std::string> warnings;
    std::vector<Drain> drains;
    std::string failure;  ///< Why there are no tables. If it is set, the members below are not.
    unsigned lids_moved = 0;
    std::optional<Transition> transition;
    std::uint64_t most_routes = 0;
    std::uint64_t lower_bound = 0;
    double peak_load = 0;  ///< The most routes on a link, each counted for its slowness.
    std::optional<float> median_gigabits;  ///< What slowness refers to, unless speeds are ignored.
    MulticastLoad multicast;
    std::optional<Paces> job_pace;

    /// The peak load against the median rate of `other`. Where about half the links are slow, one
    /// fault can move the median, so the loads of two steps compare only like this.
    double peak_load_beside(const Step& other) const {
        return median_gigabits && other.median_gigabits
                   ? peak_load * (*other.median_gigabits / *median_gigabits)
                   : peak_load;
    }
};

/// Finds what discovery would, and gives it to the controller.
class Emulator {
public:
    /// Of a fabric in pieces, it routes the first by split_sm_first. Parts that the earlier
    /// tables keep out of service stay drained.
    Emulator(const Settings& settings, std::optional<Guid> sm, PreviousRun previous = {});

    /// `groups` name the endpoints of `whole`. Members that discovery has not found are left out.
    Step sweep(Discovery discovery, std::span<const Group> groups, const Fabric& whole);

    /// Lets the events happen, and sweeps once.
    Step play(EmulatedFabric& emulated, const EventBatch& batch);

    /// The sweep that `failure` would cause in a subnet that has all of `whole` and no groups,
    /// without its differences. Threads may rehearse side by side.
    Step rehearse(const Fabric& whole, const Event& failure) const;

    void omit_lower_bounds() { gives_bounds_ = false; }

    /// Saves the fresh routing that the advice to rebalance can take at each step.
    void omit_advice() { gives_advice_ = false; }

    OfflineSubnet& subnet() { return subnet_; }

private:
    Fabric discover(Discovery discovery, Step& step) const;
    void note_drain(const Event& event, const Fabric& whole);
    void rehearse(const Observation& observation, Step& step) const;
    void measure(const Rollout& rollout, Step& step) const;

    std::optional<Guid> sm_;
    Step step_;
    OfflineSubnet subnet_;
    bool gives_advice_ = true;
    bool gives_bounds_ = true;
};

/// The connected pieces: the one with the node or port `sm`, and then by size.
std::vector<Inventory> split_sm_first(Inventory inventory, std::optional<Guid> sm);

}  // namespace ibweave
