#pragma once

#include "control/supervisor.hpp"
#include "fabric/silent_parts.hpp"
#include "fabric/site_lists.hpp"
#include "service/doubt.hpp"
#include "service/ignoring_switches.hpp"

namespace ibweave {

struct ServiceOptions {
    LiveOptions routing;
    Access access;
    SiteLists site_lists;
    FileEngine sm;
    std::filesystem::path cache_directory = "/var/lib/ibweave";
    std::string watched_file;  ///< One that the SM writes at each heavy sweep.
    std::chrono::seconds interval{10};
};

/// Does the plugin's work from outside, for an SM that can only load LFTs from a file. That SM
/// keeps giving out the LIDs and building the multicast trees.
class Service {
public:
    /// Throws InputError if the cache directory cannot be used, or another service has it.
    Service(ServiceOptions options, const Log& log, Pause pause);

    /// Returns when `pause` says so.
    void run();

private:
    using Clock = std::chrono::steady_clock;

    /// Unless `is_due`, it reads no table while the cabling stays the same.
    void look(bool is_due);
    std::optional<Fabric> scan_fabric(const SubnetScan& scan);
    /// False if it has to go on soon.
    bool route(const SubnetScan& scan, Fabric found);
    Observation observe(const SubnetScan& scan, Fabric fabric);
    /// False if a stage is not confirmed, which it reports.
    bool roll_out(Rollout& rollout, FileEngineWriter& writer);
    void name_the_sick(const SubnetScan& scan, const Observation& observation) const;
    /// Makes sure that the SM reads the file, and will write all that the sweep changes.
    void prepare_sm(FileEngineWriter& writer, const Sweep& sweep, const Lfts& read);

    void give_up(Status::State state, Notice notice, const std::string& text);

    ServiceOptions options_;
    Pause pause_;
    Supervisor supervisor_;
    const Log& log_ = supervisor_.log();
    Doubt inactive_links_;
    Doubt unanswered_links_;
    Doubt unread_tables_;  ///< A cable that dies after the scan also cuts the way to them.
    Guid sm_port_{};       ///< The master's, as of the last scan.
    SilentParts silent_;
    IgnoringSwitches ignoring_;
    /// Those of the file that this master has last loaded whole, if that is known.
    std::optional<LidMap> loaded_lids_;
    bool is_settled_ = false;  ///< The last look has left nothing to do.
    Clock::time_point next_scan_;
    Clock::time_point next_reading_;
};

}  // namespace ibweave
