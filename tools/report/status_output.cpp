#include "tools/report/status_output.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "control/status_board.hpp"
#include "drain/drain.hpp"
#include "fabric/identifiers.hpp"
#include "formats/state/sm_record.hpp"
#include "jobs/job_pace.hpp"
#include "support/text.hpp"
#include "tools/report/group_output.hpp"

namespace ibweave {

namespace {

std::string clock_time(std::uint64_t seconds) {
    constexpr std::uint64_t year_9999 = 253'370'000'000;
    const auto moment = static_cast<std::time_t>(std::min(seconds, year_9999));
    std::tm local{};
    localtime_r(&moment, &local);
    return fmt::format("{:%F %T}", local);
}

std::uint64_t age_of(std::uint64_t time) {
    return std::max(time, seconds_since_1970()) - time;
}

struct Rows {
    void operator()(std::string_view heading, const std::string& text) const {
        output << fmt::format("{:<11}{}\n", heading, text);
    }

    std::ostream& output;
};

void write_rows_of_jobs(Rows row, const StatusReport& report) {
    const Status& status = report.status;
    if (!status.jobs.empty()) row("Jobs", fmt::format("{} span switches", status.jobs.size()));
    if (const auto& list = report.job_list)
        row("Job list", fmt::format("{} s old, last {} at {}", age_of(list->time),
                                    list->is_scheduled ? "confirmed by the scheduler" : "written",
                                    clock_time(list->time)));
    for (const auto& [name, nodes, paces, limit, is_slow] : status.jobs) {
        if (!is_slow.value_or(!limit.empty())) continue;
        std::string shares;
        for (const JobPattern pattern : job_patterns)
            shares += paces[pattern] ? describe_pace(pattern, *paces[pattern]) + ", " : "";
        row("Slow job",
            fmt::format("{}, on {} nodes: {}held back by {}", quote(name), nodes, shares, limit));
    }
}

void write_rows_of_faults(Rows row, const Status& status) {
    constexpr std::size_t most_shown = 3;
    for (const auto& [time, part, seconds, is_at_trap] :
         std::span(status.faults).last(std::min(status.faults.size(), most_shown)))
        row("Fault", fmt::format("at {}, {}; repaired {} in {:.3f} s", clock_time(time), part,
                                 is_at_trap ? "at the trap" : "by a sweep", seconds));
    if (status.stages_left > 0)
        row("Waiting", fmt::format("for packets in flight, with {} stage{} left",
                                   status.stages_left, status.stages_left == 1 ? "" : "s"));
}

void write_row_of_gone(Rows row, const Status::Gone& gone, const char* one, const char* several) {
    constexpr std::size_t most_named = 4;
    if (gone.count == 0) return;
    const auto named = std::span(gone.names).first(std::min(gone.names.size(), most_named));
    row("Gone", fmt::format("{} {}: {}{}", gone.count, gone.count == 1 ? one : several,
                            fmt::join(named, ", "), gone.count > named.size() ? ", ..." : ""));
}

void write_rows_of_parts(Rows row, const Status& status) {
    for (const Status::Drain& drain : status.drains) {
        row("Drain", drain.text);
        if (drain.source == to_string(DrainSource::FormerMaster))
            row("", "taken over from a former master, and not in the policy");
        if (!drain.warning.empty()) row("", "warning: " + drain.warning);
    }
    for (const auto& [cable, flaps, until] : status.damped)
        row("Damped",
            fmt::format("cable {}, until {}; flaps: {}", cable, clock_time(until), flaps));
    write_row_of_gone(row, status.gone_leaves, "leaf", "leaves");
    write_row_of_gone(row, status.gone_hosts, "host port", "host ports");
}

void write_rows_of_groups(Rows row, const Status& status) {
    if (!status.multicast || !status.routes() || status.multicast->groups.empty()) return;
    row("MLIDs", describe_mlids(*status.multicast));
    for (const std::string& line : describe_empty_groups(*status.multicast)) row("Groups", line);
}

/// The format wants all samples of one metric together.
class Metrics {
public:
    /// For the samples that follow.
    void label_with(std::string sm) { sm_ = std::move(sm); }

    Metrics& declare(std::string_view name, std::string_view help,
                     std::string_view type = "gauge") {
        name_ = fmt::format("ibweave_{}", name);
        if (texts_
                .try_emplace(name_,
                             fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", name_, help, type))
                .second)
            order_.push_back(name_);
        return *this;
    }

    template <typename Number>
    void add(Number value) {
        add_sample({}, value);
    }

    /// No label has text from a fabric or a user.
    template <typename Number>
    void add(std::string_view label, std::string_view word, Number value) {
        add_sample({fmt::format("{}=\"{}\"", label, word)}, value);
    }

    void add_codes(const std::vector<Status::Message>& messages) {
        std::set<std::uint64_t> codes;
        for (const Status::Message& message : messages) codes.insert(message.code);
        for (const std::uint64_t code : codes) add("code", fmt::format("IBW{}", code), 1);
    }

    void write(std::ostream& output) const {
        for (const std::string& name : order_) output << texts_.at(name);
    }

private:
    template <typename Number>
    void add_sample(std::vector<std::string> labels, Number value) {
        if (!sm_.empty()) labels.push_back(fmt::format("sm=\"{}\"", sm_));
        texts_[name_] +=
            fmt::format("{}{} {}\n", name_,
                        labels.empty() ? "" : fmt::format("{{{}}}", fmt::join(labels, ",")), value);
    }

    std::map<std::string, std::string> texts_;
    std::vector<std::string> order_;
    std::string name_;
    std::string sm_;
};

void write_metrics_of_faults(Metrics& metrics, const Status& status) {
    const std::array totals{std::pair(repairer_name(true), status.repaired_at_trap),
                            std::pair(repairer_name(false), status.repaired_by_sweep)};
    metrics.declare("faults_total", "Lost cables and switches, by what repaired them.", "counter");
    for (const auto& [repairer, total] : totals) metrics.add("repaired_by", repairer, total.count);
    metrics.declare("fault_repair_seconds_total", "Their times from trap to repair.", "counter");
    for (const auto& [repairer, total] : totals)
        metrics.add("repaired_by", repairer, total.seconds);
    if (!status.faults.empty()) {
        metrics.declare("last_fault_timestamp_seconds", "When the last fault was repaired.")
            .add(status.faults.back().time);
        metrics.declare("fault_repair_seconds", "From trap to repair, for the last faults.");
        for (std::size_t age = 0; age < status.faults.size(); ++age)
            metrics.add("age", std::to_string(age),
                        status.faults[status.faults.size() - 1 - age].seconds);
    }
    metrics.declare("stages_left", "Stages that wait for packets in flight.")
        .add(status.stages_left);
}

void write_metrics_of_groups(Metrics& metrics, const Status& status) {
    if (!status.multicast || !status.routes()) return;
    std::uint64_t empty = 0;
    for (const Status::GroupRun& run : status.multicast->groups)
        empty += run.is_in_policy && !run.has_members ? run.count : 0;
    metrics.declare("empty_groups", "Multicast groups of the policy with no members.").add(empty);
    metrics.declare("mlids_left", "MLIDs that are neither in use nor promised to those.")
        .add(status.multicast->mlids_left());
}

void write_metrics_of_work(Metrics& metrics, const Status& status) {
    metrics.declare("changes_total", "Changes of the tables since the start.", "counter")
        .add(status.changes);
    if (const auto& change = status.last_change) {
        metrics.declare("last_change_timestamp_seconds", "When the tables last changed.")
            .add(change->time);
        metrics.declare("last_change_duration_seconds", "How long that took.").add(change->seconds);
        metrics.declare("last_change_entries", "The LFT entries that it changed.")
            .add(change->entries);
        metrics.declare("last_change_stages", "Its stages.").add(change->stages);
        metrics.declare("last_change_blanked_entries", "The LFT entries that it blanked.")
            .add(change->blanked);
    }
    write_metrics_of_faults(metrics, status);
    write_metrics_of_groups(metrics, status);
    if (const auto& tables = status.tables) {
        metrics.declare("switches", "Switches that are routed.").add(tables->switches);
        metrics.declare("host_ports", "Host ports that are routed.").add(tables->host_ports);
        metrics.declare("busiest_link_routes", "Routes on the busiest link.")
            .add(tables->most_routes);
        metrics.declare("busiest_link_routes_bound", "No routing has fewer there.")
            .add(tables->lower_bound);
    }
    metrics.declare("drains", "Drains, by their state.");
    for (const char* state : drain_state_names)
        metrics.add("state", state,
                    std::ranges::count(status.drains, state, &Status::Drain::state));
    metrics.declare("damped_cables", "Cables that are held out as they flap.")
        .add(status.damped.size());
    metrics.declare("gone_leaves", "Leaves that have gone since losses were last accepted.")
        .add(status.gone_leaves.count);
    metrics.declare("gone_host_ports", "Host ports that have.").add(status.gone_hosts.count);
    metrics.declare("jobs", "Running jobs that span switches.").add(status.jobs.size());
    if (!status.jobs.empty()) {
        metrics.declare("slowest_job_pace", "The least share of its hosts' rate that a job gets.");
        for (const JobPattern pattern : job_patterns) {
            const auto pace_of = [&](const Status::Job& job) { return job.paces[pattern]; };
            if (const auto least = pace_of(std::ranges::min(status.jobs, {}, pace_of)))
                metrics.add("pattern", pattern_keys[pattern], *least);
        }
    }
    metrics.declare("advice", "1 for each warning that holds.").add_codes(status.advice);
    metrics.declare("error", "1 for each error that holds.").add_codes(status.errors);
}

void write_metrics_of(Metrics& metrics, const StatusReport& report) {
    const Status& status = report.status;
    metrics.declare("in_charge", "1 if ibweave routes the subnet, and soundly.")
        .add(report.is_good() ? 1 : 0);
    metrics.declare("state", "1 for the state that ibweave is in.")
        .add("state", to_string(status.state), 1);
    metrics.declare("status_timestamp_seconds", "When these figures were taken.")
        .add(seconds_since_1970());
    if (report.differing_entries)
        metrics.declare("differing_entries", "LFT entries that are not ibweave's.")
            .add(*report.differing_entries);
    if (const auto& list = report.job_list)
        metrics.declare("jobs_age_seconds", "Since the list of jobs was written or confirmed.")
            .add("by", list->is_scheduled ? "scheduler" : "hand", age_of(list->time));
    if (status.is_running()) write_metrics_of_work(metrics, status);
}

/// Its port. A service knows none, and goes by its cache directory.
std::string name_of_sm(const StatusReport& report) {
    std::string name = report.status.sm_port.empty() ? report.directory : report.status.sm_port;
    const auto is_odd = [](unsigned char letter) {
        return letter < ' ' || letter > '~' || letter == '"' || letter == '\\';
    };
    std::ranges::replace_if(name, is_odd, '_');
    return name;
}

}  // namespace

std::string describe_state(const StatusReport& report) {
    constexpr std::array sentences{
        "in charge since {0}",
        "NOT IN CHARGE: starting since {0}",
        "NOT IN CHARGE: a standby since {0}",
        "NOT IN CHARGE: loaded at {0}, but routing_engine does not name ibweave",
        "NOT IN CHARGE: another engine has routed since {0}",
        "NOT IN CHARGE: refusing to route since {0}; the switches keep older tables",
        "NOT IN CHARGE: a change is unfinished since {0}",
        "NOT SOUND since {0}, together with the SM's multicast trees",
        "NOT KNOWN: it runs, but cannot bring its status in {1} up to date; see its log",
        "NOT IN CHARGE: stopped at {0}; an SM that runs now has not loaded ibweave",
        "NOT IN CHARGE: it was killed or has crashed; an SM that runs now has not loaded ibweave",
        "NOT IN CHARGE: {1} has no status, so ibweave has not been loaded or cannot write there"};
    return fmt::format(fmt::runtime(sentences.at(number(report.status.state))),
                       clock_time(report.status.since), quote(report.directory));
}

std::string describe_figures(const Status::Change& change) {
    return fmt::format("{} entries in {} stage{}, {} blanked, in {:.3f} s{}", change.entries,
                       change.stages, change.stages == 1 ? "" : "s", change.blanked, change.seconds,
                       change.trees_cut > 0 ? "; " + describe_cut_trees(change.trees_cut) : "");
}

std::string describe_cut_trees(std::uint64_t count) {
    return fmt::format("a branch of {} multicast tree{} was cut for a moment", count,
                       count == 1 ? "" : "s");
}

void write_status_text(std::ostream& output, const StatusReport& report) {
    const Rows row{output};
    const Status& status = report.status;
    row("State", describe_state(report));
    if (report.differing_entries)
        row("Switches",
            *report.differing_entries == 0
                ? "they hold ibweave's LFTs"
                : fmt::format("{} LFT entries DIFFER from ibweave's", *report.differing_entries));
    if (!status.is_running()) return;
    row("Writer",
        fmt::format("the {} in process {} on {}{}", status.writer, status.process, status.host,
                    status.sm_state.empty() ? "" : "; SM state: " + status.sm_state));
    std::string options;
    for (const auto& [key, value] : status.options) options += fmt::format(" {}={}", key, value);
    row("Options", options.erase(0, 1));
    if (const auto& tables = status.tables) {
        row("Tables", fmt::format("engine {}, for {} switches and {} host ports", tables->engine,
                                  tables->switches, tables->host_ports));
        row("Balance", fmt::format("at most {} routes on a link (lower bound {})",
                                   tables->most_routes, tables->lower_bound));
    }
    if (const auto& change = status.last_change) {
        row("Change", fmt::format("at {}, for {}", clock_time(change->time), change->cause));
        row("", describe_figures(*change));
    }
    write_rows_of_faults(row, status);
    write_rows_of_jobs(row, report);
    write_rows_of_parts(row, status);
    write_rows_of_groups(row, status);
    for (const auto& [code, text] : status.advice)
        row("Advice", fmt::format("{} [IBW{}]", text, code));
    for (const auto& [code, text] : status.errors)
        row("ERROR", fmt::format("{} [IBW{}]", text, code));
}

void write_status_json(std::ostream& output, const StatusReport& report) {
    nlohmann::ordered_json object{{"in_charge", report.is_good()},
                                  {"summary", describe_state(report)}};
    object.update(status_json(report.status));
    if (report.differing_entries) object["differing_entries"] = *report.differing_entries;
    if (report.job_list) object["jobs_age_seconds"] = age_of(report.job_list->time);
    output << object.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) << '\n';
}

void write_status_metrics(std::ostream& output, std::span<const StatusReport> reports) {
    Metrics metrics;
    for (const StatusReport& report : reports) {
        if (reports.size() > 1) metrics.label_with(name_of_sm(report));
        write_metrics_of(metrics, report);
    }
    metrics.write(output);
}

}  // namespace ibweave
