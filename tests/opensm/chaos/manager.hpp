#pragma once

#include <csignal>
#include <nlohmann/json.hpp>

#include "opensm/simulated_subnet.hpp"
#include "opensm/wire_record.hpp"

namespace ibweave::testing {

/// One host's opensm. It is held still while the test changes the fabric or judges it, so that each
/// packet on the wire is known to lie before or after each change.
class Manager {
public:
    enum class Rest : std::uint8_t { AtTheEnd, AlsoBetweenStages };

    Manager(SimulatedSubnet& subnet, const Endpoint& host, const std::string& engine);

    const Endpoint& host() const { return host_; }
    const Scratch& home() const { return home_; }
    bool is_running() { return process_ && process_->running(); }

    void start();
    void await_state(const std::string& name) const;
    void kill();
    void resume() const { process_->signal(SIGCONT); }

    /// Gives OpenSM's console a command.
    void order(const std::string& command) const;

    /// Lets it run until it has nothing left to do or has died, and holds it still again. Returns
    /// its packets since the last call.
    std::vector<WireRecord> come_to_rest(Rest rest = Rest::AtTheEnd);

    nlohmann::json status() const;
    std::string end_of_log(std::size_t lines) const;

private:
    bool has_stages_left() const;
    void hold_still();

    SimulatedSubnet& subnet_;
    const Endpoint& host_;
    Scratch home_;
    SmSetup setup_;
    std::unique_ptr<Process> process_;
};

}  // namespace ibweave::testing
