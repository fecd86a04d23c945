#pragma once

#include <memory>
#include <optional>

#include "formats/lft_dump.hpp"
#include "harness/processes.hpp"
#include "tables/multicast_tables.hpp"

namespace ibweave::testing {

struct ManagerSetup {
    std::string options;  ///< For event_plugin_options.
    std::string extra;    ///< Further lines of opensm.conf.
    std::string engine = "ibweave,no_fallback";
    std::string plugins = "ibweave";
    std::string library_path = IBWEAVE_PLUGIN_DIR;
    Words environment;
};

/// The real ibsim on a private socket, with the real opensm on top. OpenSM's cache and log are in
/// the scratch directory. What does not come about throws std::runtime_error, with the logs.
class SimulatedSubnet {
public:
    explicit SimulatedSubnet(const std::string& dump);

    const Scratch& scratch() const { return scratch_; }

    /// Starts with an empty log.
    void start_manager(const ManagerSetup& setup);
    void start_manager_and_wait(const ManagerSetup& setup = {});

    /// A further manager, with its cache and log in `home`.
    std::unique_ptr<Process> launch_manager(const Scratch& home, const ManagerSetup& setup) const;

    /// Returns OpenSM's exit code.
    int stop_manager();

    Process& manager() { return *manager_; }
    std::string log() const { return scratch_.read("opensm.log"); }
    void await_log(const std::string& text, std::size_t times = 1, int limit_seconds = 180);

    /// Gives ibsim a console command, such as `Unlink "H-..."`.
    void change(const std::string& command);

    /// Asks for a heavy sweep, and waits until the subnet is up again.
    void sweep(int limit_seconds = 180);

    /// Runs a program on the simulated fabric and returns what it prints.
    std::string client(Words command) const;

    /// Asks the subnet administrator to let each port "join", join "send-only" or "leave".
    Lid request(const std::string& action, const std::string& mgid, const Fabric& fabric,
                std::span<const EndpointIndex> ports) const;

    Fabric discover() const;
    LftDump read_unicast(const Fabric& fabric) const;
    MulticastTables read_multicast(const Fabric& fabric) const;

private:
    Words environment() const;
    std::size_t times_logged(const std::string& text) const;

    Scratch scratch_;
    std::string socket_name_;
    std::optional<Process> simulator_;
    std::unique_ptr<Process> manager_;
};

}  // namespace ibweave::testing
