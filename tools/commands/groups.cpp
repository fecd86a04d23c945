#include <fmt/format.h>
#include <fmt/ranges.h>

#include <thread>

#include "control/group_census.hpp"
#include "formats/config/policy_edit.hpp"
#include "plan/groups/job_groups.hpp"
#include "tools/common/live_arguments.hpp"
#include "tools/common/output.hpp"
#include "tools/report/group_output.hpp"

namespace ibweave {

namespace {

struct GroupsOptions {
    FabricSource fabric;
    std::string hosts;
    JobGroupsRequest request;
    bool removes = false;
    std::optional<unsigned> mft_size;
    PolicyTarget policy;
    bool json = false;
};

SaHoldings holdings_for(const GroupsOptions& options, const std::optional<Status>& master) {
    SaHoldings sa = master && master->multicast ? holdings_in(*master->multicast) : SaHoldings{};
    sa.mlids = std::min<std::uint64_t>(sa.mlids, options.mft_size.value_or(multicast_lid_count));
    return sa;
}

ExitCode list_groups(const GroupsOptions& options) {
    const PolicyEditor editor(options.policy);
    const std::optional<Status> master = editor.find_master();
    const bool is_in_force = master && master->multicast;
    const SaHoldings sa = holdings_for(options, master);
    Status::Multicast multicast;
    if (is_in_force) {
        multicast = *master->multicast;
        multicast.mlids = sa.mlids;
    } else {
        print_warning("no plugin says what the SA has, so this is only what the policy asks for");
        const bool is_unmade = editor.is_default() && !exists(editor.file());
        multicast =
            count_groups((is_unmade ? Policy{} : read_file(editor.file(), read_policy)).rules, sa);
    }
    if (options.json) {
        Json object{{"in_force", is_in_force}};
        object.update(multicast_json(multicast));
        print_json(object);
        return ExitCode::Sound;
    }
    for (const std::string& line : describe_groups(multicast)) print_row("Groups", line);
    print_row("MLIDs", describe_mlids(multicast));
    return ExitCode::Sound;
}

/// A policy that asks for too much already may still shrink.
void require_room(const GroupsOptions& options, const PolicyEditor& editor,
                  std::span<const GroupRule> rules, const Policy& before, const Policy& after) {
    const auto count = [&](bool is_final) {
        const SaHoldings sa = holdings_for(options, editor.find_master());
        const Status::Multicast all = count_groups(after.rules, sa);
        const std::uint64_t wanted = all.mlids_promised();
        const std::uint64_t unused = sa.mlids - std::min(sa.mlids, sa.mlids_used);
        if (wanted <= std::max(unused, count_groups(before.rules, sa).mlids_promised()))
            return true;
        if (!is_final) return false;
        const std::uint64_t needed = count_groups(rules, sa).mlids_promised();
        throw RoutingError(
            "{} does not fit: it needs {} more MLIDs, and {} of {} are left; ask for fewer with "
            "--trees, or see ibweave groups for jobs that have ended",
            quote(options.request.job), needed, unused - std::min(unused, wanted - needed),
            sa.mlids);
    };
    if (count(!editor.find_master())) return;
    // The job before may have left its groups too lately for the status to show it.
    std::this_thread::sleep_for(std::chrono::milliseconds(500));
    count(true);
}

void print_rules(const std::vector<GroupRule>& rules, bool json) {
    Json groups = Json::array();
    for (const GroupRule& rule : rules) {
        groups.push_back({{"mgid", to_string(rule.mgid)},
                          {"spare_of", rule.spare_of ? Json(to_string(*rule.spare_of)) : Json()},
                          {"senders", rule.senders}});
        if (!json)
            print("{} {} {}\n", to_string(rule.mgid), rule.spare_of ? "spare" : "first",
                  fmt::join(rule.senders, ","));
    }
    if (json) print_json({{"groups", std::move(groups)}});
}

ExitCode add_groups(const GroupsOptions& options) {
    if (options.hosts.empty() || options.fabric.file.empty())
        throw InputError("name the fabric and the job's --hosts, or give --remove");
    const Fabric fabric = load_fabric(options.fabric);
    const std::vector<GroupRule> rules =
        rules_for_job(fabric, ports_of_hosts(fabric, options.hosts), options.request);
    const PolicyEditor editor(options.policy);
    replace_rules(editor.file(), options.request.job, rules,
                  [&](const Policy& before, const Policy& after) {
                      require_room(options, editor, rules, before, after);
                  });
    editor.await_sweep();
    print_rules(rules, options.json);
    return ExitCode::Sound;
}

ExitCode remove_groups(const GroupsOptions& options) {
    const std::string& job = options.request.job;
    const PolicyEditor editor(options.policy);
    if (!editor.is_default()) read_file(editor.file(), read_policy);
    if (replace_rules(editor.file(), job, {}) == 0)
        print_warning("the policy has no groups for " + quote(job));
    const auto kept =
        std::ranges::count_if(holdings_for(options, editor.await_sweep()).groups,
                              [&](const auto& group) { return is_of_job(group.first, job); });
    if (kept > 0)
        print_warning(fmt::format(
            "{} of its groups keep their MLIDs until their members leave; see ibweave leave",
            kept));
    print_rules({}, options.json);
    return ExitCode::Sound;
}

ExitCode manage_groups(const GroupsOptions& options) {
    if (options.request.job.empty()) return list_groups(options);
    return options.removes ? remove_groups(options) : add_groups(options);
}

}  // namespace

void add_groups_command(Commands& commands) {
    auto [command, options] = commands.add(
        manage_groups, "groups", "List the policy's multicast groups, or add a job's trees to it");
    add_fabric(command, options.fabric, options.json);
    command.get_option("FABRIC")->required(false);
    add_text(command, "--job", options.request.job, "NAME", "Its groups so far are replaced");
    add_text(command, "--hosts", options.hosts, "LIST", "Those that send, such as node[01-16]");
    add_number(command, "--trees", options.request.trees, 1, multicast_lid_count,
               "Deal the senders out among so many. Default: one for each");
    command.add_flag("--spare", options.request.has_spares,
                     "Give each tree a spare on other cables");
    add_key(command, "--pkey", options.request.pkey, "KEY",
            "The groups' partition. Default: 0xffff", 0xFFFF);
    command.add_flag("--remove", options.removes, "Take the job's groups out of the policy")
        ->excludes("--hosts", "--trees", "--spare");
    for (const char* name : {"FABRIC", "--hosts", "--trees", "--spare", "--pkey", "--remove"})
        command.get_option(name)->needs("--job");
    add_number(command, "--mft-size", options.mft_size, 1U, multicast_lid_count,
               "Count on no more MLIDs than this. Default: what the SM has");
    add_policy_target(command, options.policy);
}

}  // namespace ibweave
