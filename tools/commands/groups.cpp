#include <fmt/format.h>
#include <fmt/ranges.h>

#include "formats/config/policy_edit.hpp"
#include "plan/groups/job_groups.hpp"
#include "tools/common/live_arguments.hpp"
#include "tools/common/output.hpp"

namespace ibweave {

namespace {

struct GroupsOptions {
    FabricSource fabric;
    std::string hosts;
    JobGroupsRequest request;
    bool removes = false;
    PolicyTarget policy;
    bool json = false;
};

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

ExitCode set_groups(const GroupsOptions& options) {
    std::vector<GroupRule> rules;
    if (!options.removes) {
        if (options.hosts.empty() || options.fabric.file.empty())
            throw InputError("name the fabric and the job's --hosts, or give --remove");
        const Fabric fabric = load_fabric(options.fabric);
        rules = rules_for_job(fabric, ports_of_hosts(fabric, options.hosts), options.request);
    }
    const PolicyEditor editor(options.policy);
    if (options.removes) read_file(editor.file(), read_policy);
    if (replace_rules(editor.file(), options.request.job, rules) == 0 && options.removes)
        print_warning("the policy has no groups for " + quote(options.request.job));
    editor.await_sweep();
    print_rules(rules, options.json);
    return ExitCode::Sound;
}

}  // namespace

void add_groups_command(Commands& commands) {
    auto [command, options] = commands.add(
        set_groups, "groups", "Put a multicast tree for each of a job's hosts into the policy");
    add_fabric(command, options.fabric, options.json);
    command.get_option("FABRIC")->required(false);
    add_text(command, "--job", options.request.job, "NAME", "Its groups so far are replaced")
        ->required();
    add_text(command, "--hosts", options.hosts, "LIST", "Those that send, such as node[01-16]");
    add_number(command, "--trees", options.request.trees, 1, multicast_lid_count,
               "Deal the senders out among so many. Default: one for each");
    command.add_flag("--spare", options.request.has_spares,
                     "Give each tree a spare on other cables");
    add_key(command, "--pkey", options.request.pkey, "KEY",
            "The groups' partition. Default: 0xffff", 0xFFFF);
    command.add_flag("--remove", options.removes, "Take the job's groups out of the policy")
        ->excludes("--hosts", "--trees", "--spare");
    add_policy_target(command, options.policy);
}

}  // namespace ibweave
