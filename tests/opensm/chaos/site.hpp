#pragma once

#include "opensm/chaos/manager.hpp"
#include "opensm/chaos/promises.hpp"

namespace ibweave::testing {

/// A simulated subnet with two hosts for SMs, all that is wrong with it, and the judge of it.
/// Whatever finds a promise broken throws std::runtime_error.
class Site {
public:
    explicit Site(const std::string& dump, const std::string& engine = SmSetup().engine);

    const Fabric& fabric() const { return subnet.fabric(); }
    Manager& master() { return managers_[master_]; }
    Manager& reserve() { return managers_[1 - master_]; }
    const Hardware& hardware() const { return hardware_; }

    /// Plugs and pulls cables to match `pulled` and `off`.
    void rewire();
    void reboot(SwitchIndex at);

    void make_sick(SwitchIndex at, Sickness sickness);
    void heal(SwitchIndex at);
    const std::map<SwitchIndex, Sickness>& sick() const { return sick_; }

    /// The switches that are well, and that the master's SMPs reach.
    std::set<SwitchIndex> working() const;

    /// Each of these lets the master come to rest, and judges the stages that it has written.
    void run(Manager::Rest rest = Manager::Rest::AtTheEnd);
    void sweep(const std::string& weight);
    void restart();
    void fail_over();

    /// Judges the routes and the status, once OpenSM's timer has had its turn.
    void judge();

    /// Whether the judge's picture of the hardware is ibsim's, as far as cables lead.
    void check_the_picture() const;

    SimulatedSubnet subnet;
    std::set<LinkIndex> pulled;  ///< Cables between switches, and to hosts.
    std::set<SwitchIndex> off;
    std::map<std::string, std::vector<LinkIndex>> drain_names;

private:
    void play(std::span<const WireRecord> packets);
    std::optional<std::string> find_broken_promise() const;

    Hardware hardware_;
    std::array<Manager, 2> managers_;
    std::size_t master_ = 0;
    std::map<SwitchIndex, Sickness> sick_;
};

}  // namespace ibweave::testing
