#include <infiniband/verbs.h>

#include <set>

#include "live/sa_client.hpp"
#include "plan/groups/job_groups.hpp"
#include "tools/common/live_arguments.hpp"
#include "tools/common/output.hpp"

namespace ibweave {

namespace {

struct MembershipOptions {
    std::vector<std::string> mgids;
    std::string job;
    std::string policy;
    std::vector<std::string> ports;
    FabricSource fabric;
    std::string hosts;
    MembershipTerms terms;
    std::optional<std::uint16_t> pkey;
    Access access;
    bool json = false;
};

std::vector<Mgid> groups_named_in(const MembershipOptions& options) {
    std::vector<Mgid> groups;
    for (const std::string& text : options.mgids) {
        const std::optional<Mgid> mgid = as_mgid(trimmed(text));
        if (!mgid) throw InputError("{} is not an MGID such as ff12:4957:ffff::1", quote(text));
        groups.push_back(*mgid);
    }
    if (groups.empty() && options.job.empty())
        throw InputError("name the groups by their MGIDs, or with --job");
    if (options.policy.empty()) return groups;
    for (const GroupRule& rule : read_file(options.policy, read_policy).rules) {
        if (rule.name == options.job && rule.is_for_one_group()) groups.push_back(rule.mgid);
    }
    return groups;
}

std::vector<Guid> ports_named_in(const MembershipOptions& options) {
    std::vector<Guid> ports;
    for (const std::string& text : options.ports) {
        const std::optional<std::uint64_t> guid = as_integer(trimmed(text));
        if (!guid) throw InputError("{} is not a port's GUID", quote(text));
        ports.push_back(Guid{*guid});
    }
    if (options.hosts.empty()) return ports;
    const Fabric fabric = load_fabric(options.fabric);
    for (const EndpointIndex port : ports_of_hosts(fabric, options.hosts))
        ports.push_back(fabric.endpoints()[port].guid);
    return ports;
}

/// All is read before the SA is asked anything.
struct Memberships {
    Memberships(std::vector<Mgid> named, const MembershipOptions& options)
        : groups(std::move(named)), ports(ports_named_in(options)), sa(options.access) {
        if (ports.empty()) ports = {sa.own_port()};
    }

    std::vector<Mgid> groups;
    std::vector<Guid> ports;
    SaClient sa;
};

ExitCode join_groups(const MembershipOptions& options) {
    std::vector<Mgid> named = groups_named_in(options);
    if (!options.job.empty() && named.size() == options.mgids.size())
        throw InputError("{} has no groups for {}; ibweave groups makes them",
                         quote(options.policy), quote(options.job));
    Memberships asked(std::move(named), options);
    Json joined = Json::array();
    for (const Mgid& mgid : asked.groups) {
        Lid mlid = no_lid;
        MembershipTerms terms = options.terms;
        terms.pkey = options.pkey.value_or(pkey_of_job_group(mgid).value_or(terms.pkey));
        for (const Guid port : asked.ports) mlid = asked.sa.join(mgid, port, terms);
        joined.push_back({{"mgid", to_string(mgid)}, {"mlid", number(mlid)}});
        if (!options.json) print("{} {:#06x}\n", to_string(mgid), number(mlid));
    }
    if (options.json) print_json({{"groups", std::move(joined)}});
    return ExitCode::Sound;
}

bool is_to_be_left(const Mgid& mgid, const MembershipOptions& options) {
    return is_of_job(mgid, options.job) &&
           (!options.pkey || pkey_of_job_group(mgid) == (*options.pkey | 0x8000));
}

/// A job's rules may have been removed or replaced, so the SA is asked too.
std::set<Mgid> groups_to_leave(const MembershipOptions& options, Memberships& asked) {
    std::set<Mgid> groups(asked.groups.begin(), asked.groups.end());
    if (options.job.empty()) return groups;
    for (const Mgid& mgid : asked.sa.groups()) {
        if (is_to_be_left(mgid, options)) groups.insert(mgid);
    }
    if (groups.empty()) throw RoutingError("the SA has no groups of {}", quote(options.job));
    return groups;
}

ExitCode leave_groups(const MembershipOptions& options) {
    Memberships asked(groups_named_in(options), options);
    const auto groups = groups_to_leave(options, asked);
    std::size_t left = 0;
    for (const Mgid& mgid : groups) {
        for (const Guid port : asked.ports)
            left += asked.sa.leave(mgid, port, options.terms.sends_only) ? 1 : 0;
    }
    const std::size_t refused = groups.size() * asked.ports.size() - left;
    if (refused > 0)
        print_warning(fmt::format(
            "the SA refused {} of the leaves: the port was no such member, or it joined by itself "
            "and has to leave by itself",
            refused));
    if (options.json) print_json({{"left", left}, {"refused", refused}});
    return refused == 0 ? ExitCode::Sound : ExitCode::Faulty;
}

void add_membership_options(CLI::App& command, MembershipOptions& options) {
    command.add_option("MGID", options.mgids, "Of a group");
    auto* job = add_text(command, "--job", options.job, "NAME", "All its groups");
    add_text(command, "--policy", options.policy, "FILE", "Or a copy of it")->needs(job);
    add_list(command, "--for", options.ports, "GUID,...", "Ask on behalf of these ports")
        ->delimiter(',');
    auto* fabric =
        add_text(command, "--fabric", options.fabric.file, "FILE", "To look the hosts up in");
    fabric->needs(add_text(command, "--hosts", options.hosts, "LIST", "Or on behalf of these nodes")
                      ->needs(fabric));
    add_text(command, "--node-name-map", options.fabric.names, "FILE", "Names to use for the nodes")
        ->needs(fabric);
    command.add_flag("--send-only", options.terms.sends_only, "As a member that does not receive");
    add_local_port(command, options.access);
    add_json(command, options.json);
}

void add_terms(CLI::App& command, MembershipTerms& terms) {
    add_key(command, "--qkey", terms.qkey, "KEY", "Default: 0x01234567, as librdmacm", 0xFFFF'FFFF);
    add_number(command, "--sl", terms.sl, 0, 15, "Default: 0");
    add_choice(command, "--mtu", terms.mtu,
               {{"256", IBV_MTU_256},
                {"512", IBV_MTU_512},
                {"1024", IBV_MTU_1024},
                {"2048", IBV_MTU_2048},
                {"4096", IBV_MTU_4096}},
               "Default: that of the first member");
    add_choice(command, "--rate", terms.rate,
               {{"2.5", IBV_RATE_2_5_GBPS},
                {"10", IBV_RATE_10_GBPS},
                {"20", IBV_RATE_20_GBPS},
                {"40", IBV_RATE_40_GBPS},
                {"56", IBV_RATE_56_GBPS},
                {"100", IBV_RATE_100_GBPS},
                {"200", IBV_RATE_200_GBPS},
                {"400", IBV_RATE_400_GBPS}},
               "In Gb/s. Default: that of the first member");
}

}  // namespace

void add_join_commands(Commands& commands) {
    auto [join, joining] =
        commands.add(join_groups, "join", "Join multicast groups through the SA");
    add_membership_options(join, joining);
    join.get_option("--job")->needs("--policy");
    add_key(join, "--pkey", joining.pkey, "KEY",
            "Default: the one that groups was given, or 0xffff", 0xFFFF);
    add_terms(join, joining.terms);
    auto [leave, leaving] = commands.add(leave_groups, "leave", "Leave them");
    add_membership_options(leave, leaving);
    add_key(leave, "--pkey", leaving.pkey, "KEY",
            "Where to look for the job's groups. Default: in the port's partitions", 0xFFFF);
}

}  // namespace ibweave
