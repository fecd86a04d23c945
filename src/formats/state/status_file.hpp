#pragma once

#include <cstdint>
#include <iosfwd>
#include <map>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "demand/collectives.hpp"

namespace ibweave {

/// What the plugin or the service says of itself. Times are seconds since 1970, and all text is
/// safe to print.
struct Status {
    enum class State : std::uint8_t {
        InCharge,
        Starting,
        Standby,
        Idle,        ///< OpenSM has loaded the plugin, but does not name its engine.
        Replaced,    ///< Another engine has routed.
        Refusing,    ///< The switches keep older tables.
        Unfinished,  ///< A change has stopped between two stages.
        Unsound,     ///< Together with another SM's multicast trees.
        Stalled,     ///< Its file cannot be brought up to date.
        Stopped,
        Killed,  ///< Stalled and these two are found by whoever reads the file.
        Unknown
    };
    struct Change {
        std::uint64_t time = 0;
        std::string cause;
        std::uint64_t entries = 0;
        std::uint64_t stages = 0;
        std::uint64_t blanked = 0;
        double seconds = 0;
        std::uint64_t trees_cut = 0;  ///< Multicast trees that lost a branch for a moment.
    };
    struct Fault {
        std::uint64_t time = 0;  ///< Of its repair.
        std::string part;
        double seconds = 0;       ///< From its trap until the hosts' traffic had new routes.
        bool is_at_trap = false;  ///< Or else a sweep has repaired it.
    };
    struct FaultTotal {
        std::uint64_t count = 0;
        double seconds = 0;
    };
    struct Tables {
        std::string engine;
        std::uint64_t switches = 0;
        std::uint64_t host_ports = 0;
        std::uint64_t most_routes = 0;
        std::uint64_t lower_bound = 0;
    };
    struct Drain {
        std::string name;  ///< As in the policy, and so not safe to print.
        std::string state;
        std::string text;
        std::string warning;  ///< Of traffic that no drain can move, if there may be any.
        std::string source;
    };
    struct Gone {
        std::uint64_t count = 0;
        std::vector<std::string> names;  ///< Of the first few.
    };
    struct Damped {
        std::string cable;
        std::uint64_t flaps = 0;
        std::uint64_t until = 0;
    };
    struct Job {
        std::string name;  ///< Not safe to print.
        std::uint64_t nodes = 0;
        ByPattern<std::optional<double>> paces;  ///< Older files have two of them.
        std::string limit;                       ///< On the worst of them.
        std::optional<bool> is_slow;  ///< Slower than the cabling forces. They lack this too.
    };
    /// Multicast groups whose MGIDs follow each other, and that are otherwise alike.
    struct GroupRun {
        std::string name;  ///< Of their rules, if they have one. Not safe to print.
        std::string mgid;  ///< The first.
        std::uint64_t count = 0;
        bool is_in_policy = false;
        bool has_mlid = false;
        bool has_members = false;

        bool operator==(const GroupRun&) const = default;
    };
    struct Multicast {
        std::uint64_t mlids = 0;
        std::uint64_t mlids_used = 0;
        std::vector<GroupRun> groups;

        /// To the policy's groups that the SA has yet to make.
        std::uint64_t mlids_promised() const;
        std::uint64_t mlids_left() const;
        bool operator==(const Multicast&) const = default;
    };
    struct Message {
        std::uint64_t code = 0;
        std::string text;
    };

    State state = State::Starting;
    std::uint64_t since = 0;
    std::string writer;  ///< "plugin" or "service".
    std::string host;
    std::uint64_t process = 0;
    std::string sm_port;  ///< Its GUID. Like the state, it is empty for the service.
    std::string sm_state;
    std::map<std::string, std::string> options;

    std::string policy_file;        ///< Not safe to print either.
    std::string jobs_file;          ///< Nor is this.
    std::uint64_t policy_time = 0;  ///< In nanoseconds, of the file that the last sweep has read.
    std::uint64_t jobs_time = 0;    ///< Likewise, of the jobs file whose routes are in force.
    std::uint64_t changes = 0;
    std::optional<Change> last_change;
    std::uint64_t stages_left = 0;  ///< Of a change that waits for the packets in flight.
    std::vector<Fault> faults;      ///< The last few.
    FaultTotal repaired_at_trap;
    FaultTotal repaired_by_sweep;
    std::optional<Tables> tables;
    std::vector<Drain> drains;
    std::vector<std::string> lapsed_drains;  ///< In the policy, but ended by another master.
    std::vector<Damped> damped;
    Gone gone_leaves;
    Gone gone_hosts;
    std::optional<Multicast> multicast;  ///< From the plugin. It holds only while that routes.
    std::vector<Job> jobs;               ///< Those that span switches.
    std::vector<Message> advice;
    std::vector<Message> errors;

    bool is_running() const { return state < State::Stopped; }

    /// Whether the switches have confirmed its LFTs.
    bool routes() const { return state == State::InCharge || state == State::Unsound; }
};

/// The spelling in JSON.
std::string_view to_string(Status::State state);

/// "trap" or "sweep": the spelling in JSON and in the metrics.
constexpr const char* repairer_name(bool is_at_trap) {
    return is_at_trap ? "trap" : "sweep";
}

nlohmann::ordered_json drain_json(const Status::Drain& drain);
nlohmann::ordered_json multicast_json(const Status::Multicast& multicast);
nlohmann::ordered_json status_json(const Status& status);
void write_status(std::ostream& output, const Status& status);

/// Throws InputError.
Status read_status(std::istream& input, const std::string& file_name);

}  // namespace ibweave
