#include "contestants.hpp"

#include <fmt/format.h>

#include <array>
#include <mutex>
#include <set>

#include "emulator/part_names.hpp"
#include "inputs.hpp"
#include "network/grid_routing.hpp"
#include "network/range_multicast.hpp"
#include "network/spare_hardware.hpp"
#include "network/table_routing.hpp"
#include "output.hpp"
#include "subnet/addressing.hpp"
#include "subnet/fresh_tables.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"
#include "table_check.hpp"
#include "topology/grid_recognition.hpp"

namespace ibweave {

namespace {

Log warn_once_of_each() {
    return [seen = std::make_shared<std::set<std::string>>(),
            guard = std::make_shared<std::mutex>()](Severity, const std::string& message) {
        const std::lock_guard lock(*guard);
        if (seen->insert(message).second) print_warning(message);
    };
}

/// Takes the time off the end of `name`.
Time time_of_failure(std::string& name) {
    const std::size_t mark = name.rfind('@');
    if (mark == std::string::npos) return 0;
    const Time time = parse_count(name.substr(mark + 1), "the cycle after @", 0, never - 1);
    name.resize(mark);
    return time;
}

std::vector<Failure> named_failures(const Fabric& fabric, const LidMap& lids,
                                    const SimulateOptions& options) {
    if (options.lost_switches.size() + options.lost_cables.size() > most_failures)
        throw InputError(fmt::format("at most {} parts can fail", most_failures));
    const PartNames names(fabric, lids);
    std::vector<Failure> failures;
    for (const bool cables : {false, true}) {
        for (std::string name : cables ? options.lost_cables : options.lost_switches) {
            const Time time = time_of_failure(name);
            const Link& link =
                fabric.links()[cables ? names.find_cable(name) : names.find_switch(name)];
            failures.push_back({{link.owner, link.port}, time});
        }
    }
    return failures;
}

std::shared_ptr<const Routing> by_tables(const Arena& arena, TableSet tables) {
    if (arena.options.base_lids) tables.path_selection.reset();
    return std::make_shared<TableRouting>(arena.fabric, std::move(tables),
                                          arena.options.free_lanes);
}

// Each scheme's function sets `make_routing`, and whatever else differs from the options.

void use_own_tables(const Arena& arena, Contestant& contestant) {
    contestant.make_routing = [&arena](const std::vector<Group>& groups) {
        return by_tables(arena,
                         fresh_tables(arena.fabric, arena.options.settings, groups, arena.log));
    };
}

template <GridRouting::Scheme Kind>
void use_grid(const Arena& arena, Contestant& contestant) {
    const std::optional<Embedding> embedding = recognise_grid(SwitchGraph(arena.fabric));
    if (!embedding)
        throw RoutingError(fmt::format("the scheme {} needs a torus or mesh", contestant.name));
    contestant.make_routing = [&arena, embedding](const std::vector<Group>& groups) {
        return std::make_shared<GridRouting>(arena.fabric, *embedding, Kind, groups);
    };
}

void use_labels(const Arena& arena, Contestant& contestant) {
    const Fabric& fabric =
        contestant.fabric_with_spares ? *contestant.fabric_with_spares : arena.fabric;
    const MportTree tree = recognise_kary_tree(arena.fabric);
    const auto cut_off = TreeRouting(fabric, tree, {}, arena.failures).hosts_cut_off();
    if (!cut_off.empty())
        print_warning(fmt::format("under {}, the faults cut off {} hosts, such as {}",
                                  contestant.name, cut_off.size(),
                                  endpoint_name(fabric, cut_off.front())));
    contestant.make_routing = [&arena, &fabric, tree](const std::vector<Group>& groups) {
        return std::make_shared<TreeRouting>(fabric, tree, groups, arena.failures);
    };
}

void use_detours(const Arena& arena, Contestant& contestant) {
    constexpr std::uint8_t age_limit = 8;
    contestant.parameters.switching = Switching::Interleaved;
    contestant.parameters.multicast_first = arena.options.multicast_first.value_or(age_limit);
    use_labels(arena, contestant);
}

void use_spare_hardware(const Arena& arena, Contestant& contestant) {
    contestant.fabric_with_spares = std::make_shared<Fabric>(
        with_spare_hardware(arena.fabric, recognise_kary_tree(arena.fabric)));
    use_detours(arena, contestant);
}

template <bool ThroughOneRoot>
void use_ranges(const Arena& arena, Contestant& contestant) {
    contestant.make_routing =
        [&arena, tree = recognise_kary_tree(arena.fabric)](const std::vector<Group>& groups) {
            return range_routing(arena.fabric, tree, groups, ThroughOneRoot);
        };
}

struct NamedScheme {
    std::string_view name;
    void (*prepare)(const Arena&, Contestant&);
    bool tolerates_faults = false;
};

constexpr std::array named_schemes{
    NamedScheme{"ibweave", use_own_tables},
    NamedScheme{"adaptive", use_grid<GridRouting::Scheme::Adaptive>},
    NamedScheme{"packet-copy", use_grid<GridRouting::Scheme::PacketCopy>},
    NamedScheme{"fault-tolerant", use_detours, true},
    NamedScheme{"fault-tolerant-spare", use_spare_hardware, true},
    NamedScheme{"kary-mlid", use_labels},
    NamedScheme{"hwm", use_ranges<false>},
    NamedScheme{"hwm-one-root", use_ranges<true>}};

void require_no_failures(const Arena& arena, const std::string& name) {
    if (!arena.failures.empty())
        throw InputError(
            quote(name) +
            " cannot go round faults by itself; use --scheme fault-tolerant, or whatif");
}

Contestant from_scheme(const Arena& arena, const std::string& name,
                       const std::vector<Group>& groups) {
    const NamedScheme& scheme = *std::ranges::find(named_schemes, name, &NamedScheme::name);
    if (!scheme.tolerates_faults) require_no_failures(arena, name);
    Contestant contestant{name, arena.options.parameters, groups};
    scheme.prepare(arena, contestant);
    contestant.routing = contestant.make_routing(groups);
    return contestant;
}

/// A credit loop is what the simulator is there to show, but a lost or circling packet is not.
void require_delivery(const Arena& arena, const TableSet& tables, const std::string& name) {
    const Workers workers(arena.options.settings.threads);
    for (const Fault& fault : check_tables(arena.fabric, tables, {}, workers)) {
        if (fault.kind != FaultKind::CreditLoop && fault.kind != FaultKind::MulticastStray)
            throw RoutingError(
                fmt::format("{} cannot be simulated, as {}", quote(name), fault.example));
    }
}

/// Groups that go by unicast need no trees, so the tables are not asked for any.
Contestant from_tables(const Arena& arena, TableSource source, const std::vector<Group>& groups) {
    const SimulateOptions& options = arena.options;
    const std::string name = source.directory.empty() ? source.lfts : source.directory;
    require_no_failures(arena, name);
    if (!options.plan.by_unicast) source.groups = options.groups;
    TableSet tables = load_tables(source, arena.fabric);
    require_delivery(arena, tables, name);
    Contestant contestant{name, options.parameters};
    for (const RoutedGroup& routed : tables.groups) contestant.groups.push_back(routed.group);
    if (options.plan.by_unicast && !options.groups.empty()) contestant.groups = groups;
    contestant.routing = by_tables(arena, std::move(tables));
    return contestant;
}

}  // namespace

Arena::Arena(SimulateOptions given)
    : options(std::move(given)),
      log(warn_once_of_each()),
      fabric(load_fabric(options.fabric)),
      lids(address_fabric(fabric, {}, options.settings, log).lids),
      failures(named_failures(fabric, lids, options)) {
    Parameters& parameters = options.parameters;
    parameters.ignore_speeds = options.settings.ignore_speeds;
    if (parameters.buffer_flits == 0)
        parameters.buffer_flits = options.buffer_packets * parameters.packet_flits;
    parameters.multicast_first = options.multicast_first.value_or(0);
    if (options.traffic.message_flits == 0) options.traffic.message_flits = parameters.packet_flits;
    if (options.directories.empty() && options.lfts.empty() && options.schemes.empty())
        options.schemes = {"ibweave"};
}

std::vector<std::string> scheme_names() {
    std::vector<std::string> names(named_schemes.size());
    std::ranges::transform(named_schemes, names.begin(), &NamedScheme::name);
    return names;
}

std::vector<Contestant> load_contestants(const Arena& arena) {
    const SimulateOptions& options = arena.options;
    if (!options.mcfdbs.empty() && options.mcfdbs.size() != options.lfts.size())
        throw InputError("give one --mcfdbs for each --lfts");
    std::vector<Group> groups;
    if (!options.groups.empty() && (!options.schemes.empty() || options.plan.by_unicast))
        groups = load_groups(options.groups, arena.fabric, arena.lids);

    std::vector<Contestant> contestants;
    contestants.reserve(options.directories.size() + options.lfts.size() + options.schemes.size());
    for (const std::string& directory : options.directories)
        contestants.push_back(from_tables(arena, {.directory = directory}, groups));
    for (std::size_t index = 0; index < options.lfts.size(); ++index) {
        const std::string masks = options.mcfdbs.empty() ? "" : options.mcfdbs[index];
        contestants.push_back(
            from_tables(arena, {.lfts = options.lfts[index], .mcfdbs = masks}, groups));
    }
    for (const std::string& scheme : options.schemes)
        contestants.push_back(from_scheme(arena, scheme, groups));
    return contestants;
}

}  // namespace ibweave
