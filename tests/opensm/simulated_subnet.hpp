#pragma once

#include <memory>
#include <optional>

#include "formats/tables/lft_dump.hpp"
#include "harness/processes.hpp"
#include "opensm/wire_control.hpp"
#include "opensm/wire_record.hpp"
#include "tables/mfts.hpp"

namespace ibweave::testing {

/// That of this build, unless IBWEAVE_TEST_PLUGIN_DIR names one that is built with a sanitizer.
std::string plugin_directory();

/// How long the kernel waits for an answer under OpenSM's default settings.
inline constexpr std::chrono::milliseconds hardware_timeout{800};

struct SmSetup {
    std::string options;  ///< For event_plugin_options. Flaps are not damped unless they say so.
    std::string
        extra;  ///< Further lines of opensm.conf. Packets have no lifetime unless they say so.
    std::string engine = "ibweave,no_fallback";
    std::string plugins = "ibweave";
    std::string library_path = plugin_directory();
    Words environment;
    std::string input = "/dev/null";  ///< For OpenSM's console.
    std::string arguments;            ///< Further ones of its command line.
};

/// What SimulatedSubnet::request runs.
Words request_command(const std::string& action, const std::string& mgid, const Fabric& fabric,
                      std::span<const EndpointIndex> ports);

/// The real ibsim on a private socket, with the real opensm on top. OpenSM's cache and log are in
/// the scratch directory. What does not come about throws std::runtime_error, with the logs.
class SimulatedSubnet {
public:
    explicit SimulatedSubnet(const std::string& dump);

    const Scratch& scratch() const { return scratch_; }
    const Fabric& fabric() const { return fabric_; }  ///< As in the dump.

    /// Starts with an empty log.
    void start_sm(const SmSetup& setup);
    void start_sm_and_wait(const SmSetup& setup = {});

    /// A further SM, with its cache and log in `home`.
    std::unique_ptr<Process> launch_sm(const Scratch& home, const SmSetup& setup) const;

    /// Returns OpenSM's exit code.
    int stop_sm();
    int stop_sm_unseen_by(Process& standby);

    Process& sm() { return *sm_; }
    std::string log() const { return scratch_.read("opensm.log"); }
    void await_log(const std::string& text, std::size_t times = 1, int limit_seconds = 180);

    /// Gives ibsim a console command, such as `Unlink "H-..."`.
    void change(const std::string& command);
    void set_cable(const Fabric& fabric, LinkIndex cable, bool is_up);

    /// What the wire recorder has noted of this SM since the packets were last taken.
    std::vector<WireRecord> packets() const;
    std::vector<WireRecord> take_packets();

    /// These count for every SM that has the wire recorder preloaded and SIM_HOST set, at once.
    /// The delay also holds for what ibsim loses, as over a dead cable.
    void make_sick(Guid node_guid, Sickness sickness);
    void delay_losses(std::chrono::milliseconds delay) { wire_->loss_delay = delay; }
    void seed_losses(unsigned seed) { wire_->random.seed(seed); }

    /// The SM is killed just before the `count`-th LFT write from now, or with 0 not at all.
    void kill_sm_at_lft_write(unsigned count);

    /// ibsim has room for ten programs, and does not notice by itself that one was killed.
    void disconnect(pid_t program);

    /// Instead of the dump's first node.
    void attach_clients_to(Guid host) { clients_host_ = host; }

    /// Asks for a heavy sweep, and waits until the subnet is up again and the SM at rest.
    void sweep(int limit_seconds = 180);

    /// Whether that SM has nothing left to do until the next event or timer.
    bool is_idle(const Process& sm) const;
    void await_rest(int limit_seconds = 180) const;

    /// Starts a program on the simulated fabric, with its messages in the file `errors`.
    std::unique_ptr<Process> launch_client(Words command, const std::string& errors) const;

    /// Runs a program on the simulated fabric and returns what it prints.
    std::string client(const Words& command) const;
    Outcome try_client(Words command, const Words& variables = {}) const;

    /// Asks the SA to let each port "join", join "send-only" or "leave".
    Lid request(const std::string& action, const std::string& mgid, const Fabric& fabric,
                std::span<const EndpointIndex> ports) const;

    Fabric discover() const;
    LftDump read_unicast(const Fabric& fabric) const;
    Mfts read_multicast(const Fabric& fabric) const;

    std::size_t times_logged(const std::string& text) const;

private:
    Words environment() const;

    Fabric fabric_;
    std::optional<Guid> clients_host_;
    Scratch scratch_;
    std::string socket_name_;
    WireControl::Mapping wire_;
    std::size_t packets_taken_ = 0;
    std::optional<Process> simulator_;
    std::unique_ptr<Process> sm_;
};

}  // namespace ibweave::testing
