#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "emulator/differences.hpp"
#include "emulator/world.hpp"
#include "subnet/subnet.hpp"
#include "verify/multicast_load.hpp"

namespace ibweave {

/// What one sweep found and did.
struct Step {
    std::vector<Difference> differences;
    std::vector<Endpoint> cut_off;  ///< Hosts that run, but not in the manager's part.
    std::vector<std::string> warnings;
    std::string failure;  ///< Why there are no tables. If it is set, the members below are not.
    unsigned lids_moved = 0;
    std::optional<Transition> transition;
    std::uint64_t most_routes = 0;
    std::uint64_t lower_bound = 0;
    double peak_load = 0;  ///< The most routes on a link, each counted for its slowness.
    std::optional<float> median_gigabits;  ///< What slowness refers to, unless speeds are ignored.
    MulticastLoad multicast;

    /// The peak load against the median rate of `other`. Where about half the links are slow, one
    /// fault can move the median, so the loads of two steps compare only like this.
    double peak_load_beside(const Step& other) const {
        return median_gigabits && other.median_gigabits
                   ? peak_load * (*other.median_gigabits / *median_gigabits)
                   : peak_load;
    }
};

/// Does to a Subnet what OpenSM and the plugin would.
class Emulator {
public:
    /// Of a fabric in pieces, it routes the first by split_managers_first.
    Emulator(const Settings& settings, std::optional<Guid> manager, Legacy legacy = {});

    /// `groups` name the endpoints of `roster`. Members that the scene lacks are left out.
    Step sweep(Scene scene, std::span<const Group> groups, const Fabric& roster,
               Renewal renewal = Renewal::Repair);

    /// Lets the events happen to the world, and sweeps once.
    Step play(World& world, const Moment& moment);

    /// Saves the fresh routing that the advice to rebalance can take at each step.
    void omit_advice() { gives_advice_ = false; }

    // These need the last step to have succeeded.
    Subnet& subnet() { return subnet_; }
    const Settings& settings() const { return settings_; }  ///< For later sweeps: the LMC is fixed.
    const LidRecords& records() const { return records_; }
    const std::vector<RoutedGroup>& groups() const { return routed_; }

private:
    Fabric discover(Scene scene);
    void route(const Fabric& fabric, std::span<const Group> groups, Renewal renewal);
    void measure();

    Settings settings_;
    std::optional<Guid> manager_;
    Step step_;
    Log log_;
    Subnet subnet_;
    LidRecords records_;
    std::optional<Fabric> last_fabric_;
    std::vector<RoutedGroup> routed_;  ///< They name the endpoints of the last fabric.
    bool has_trees_ = false;
    bool gives_advice_ = true;
};

/// The connected pieces: the one with the node or port `manager`, and then by size.
std::vector<Inventory> split_managers_first(Inventory inventory, std::optional<Guid> manager);

/// The same group among the endpoints of another fabric, less the members that it lacks.
Group carry_over(Group group, const Fabric& from, const Fabric& to);

}  // namespace ibweave
