#include "tools/common/compared_routings.hpp"

#include <fmt/format.h>

#include <array>
#include <mutex>
#include <set>

#include "control/offline_subnet.hpp"
#include "emulator/part_names.hpp"
#include "network/grid_routing.hpp"
#include "network/range_multicast.hpp"
#include "network/spare_hardware.hpp"
#include "network/table_routing.hpp"
#include "plan/addressing.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"
#include "tools/common/output.hpp"
#include "topology/recognise/grid_recognition.hpp"
#include "verify/verifier.hpp"

namespace ibweave {

namespace {

Log warn_once_of_each() {
    return [seen = std::make_shared<std::set<std::string>>(),
            guard = std::make_shared<std::mutex>()](Notice, const std::string& message) {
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
        throw InputError("at most {} parts can fail", most_failures);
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

std::shared_ptr<const Routing> by_tables(const SimulationInputs& inputs, TableSet tables) {
    if (inputs.options.base_lids) tables.path_selection.reset();
    return std::make_shared<TableRouting>(inputs.fabric, std::move(tables),
                                          inputs.options.free_vls);
}

// Each scheme's function sets `make_routing`, and whatever else differs from the options.

void use_own_tables(const SimulationInputs& inputs, ComparedRouting& compared) {
    compared.make_routing = [&inputs](const std::vector<Group>& groups) {
        return by_tables(inputs,
                         fresh_tables(inputs.fabric, inputs.options.settings, groups, inputs.log));
    };
}

template <GridRouting::Scheme Kind>
void use_grid(const SimulationInputs& inputs, ComparedRouting& compared) {
    const std::optional<Embedding> embedding = recognise_grid(SwitchGraph(inputs.fabric));
    if (!embedding) throw RoutingError("the scheme {} needs a torus or mesh", compared.name);
    compared.make_routing = [&inputs, embedding](const std::vector<Group>& groups) {
        return std::make_shared<GridRouting>(inputs.fabric, *embedding, Kind, groups);
    };
}

void use_labels(const SimulationInputs& inputs, ComparedRouting& compared) {
    const Fabric& fabric =
        compared.fabric_with_spares ? *compared.fabric_with_spares : inputs.fabric;
    const MportTree tree = recognise_kary_tree(inputs.fabric);
    const auto cut_off = TreeRouting(fabric, tree, {}, inputs.failures).hosts_cut_off();
    if (!cut_off.empty())
        print_warning(fmt::format("under {}, the faults cut off {} hosts, such as {}",
                                  compared.name, cut_off.size(),
                                  endpoint_name(fabric, cut_off.front())));
    compared.make_routing = [&inputs, &fabric, tree](const std::vector<Group>& groups) {
        return std::make_shared<TreeRouting>(fabric, tree, groups, inputs.failures);
    };
}

void use_detours(const SimulationInputs& inputs, ComparedRouting& compared) {
    constexpr std::uint8_t age_limit = 8;
    compared.parameters.switching = Switching::Interleaved;
    compared.parameters.multicast_first = inputs.options.multicast_first.value_or(age_limit);
    use_labels(inputs, compared);
}

void use_spare_hardware(const SimulationInputs& inputs, ComparedRouting& compared) {
    compared.fabric_with_spares = std::make_shared<Fabric>(
        with_spare_hardware(inputs.fabric, recognise_kary_tree(inputs.fabric)));
    use_detours(inputs, compared);
}

template <bool ThroughOneRoot>
void use_ranges(const SimulationInputs& inputs, ComparedRouting& compared) {
    compared.make_routing =
        [&inputs, tree = recognise_kary_tree(inputs.fabric)](const std::vector<Group>& groups) {
            return range_routing(inputs.fabric, tree, groups, ThroughOneRoot);
        };
}

struct NamedScheme {
    std::string_view name;
    void (*prepare)(const SimulationInputs&, ComparedRouting&);
    bool tolerates_faults = false;
};

constexpr std::array named_schemes{
    NamedScheme{"ibweave", use_own_tables},
    NamedScheme{"adaptive", use_grid<GridRouting::Scheme::Adaptive>},
    NamedScheme{"adaptive-escape", use_grid<GridRouting::Scheme::AdaptiveEscape>},
    NamedScheme{"ordered-escape", use_grid<GridRouting::Scheme::OrderedEscape>},
    NamedScheme{"packet-copy", use_grid<GridRouting::Scheme::PacketCopy>},
    NamedScheme{"fault-tolerant", use_detours, true},
    NamedScheme{"fault-tolerant-spare", use_spare_hardware, true},
    NamedScheme{"kary-mlid", use_labels},
    NamedScheme{"hwm", use_ranges<false>},
    NamedScheme{"hwm-one-root", use_ranges<true>}};

void require_no_failures(const SimulationInputs& inputs, const std::string& name) {
    if (!inputs.failures.empty())
        throw InputError(
            quote(name) +
            " cannot go round faults by itself; use --scheme fault-tolerant, or whatif");
}

ComparedRouting from_scheme(const SimulationInputs& inputs, const std::string& name,
                            const std::vector<Group>& groups) {
    const NamedScheme& scheme = *std::ranges::find(named_schemes, name, &NamedScheme::name);
    if (!scheme.tolerates_faults) require_no_failures(inputs, name);
    ComparedRouting compared{name, inputs.options.parameters, groups};
    scheme.prepare(inputs, compared);
    compared.routing = compared.make_routing(groups);
    return compared;
}

/// Groups that go by unicast need no trees, so the tables are not asked for any.
ComparedRouting from_tables(const SimulationInputs& inputs, TableSource source,
                            const std::vector<Group>& groups) {
    const SimulateOptions& options = inputs.options;
    const std::string name = source.directory.empty() ? source.lfts : source.directory;
    require_no_failures(inputs, name);
    if (!options.plan.by_unicast) source.groups = options.groups;
    TableSet tables = load_tables(source, inputs.fabric);
    require_delivery(inputs.fabric, tables, name, Workers(options.settings.threads));
    ComparedRouting compared{name, options.parameters};
    for (const RoutedGroup& routed : tables.groups) compared.groups.push_back(routed.group);
    if (options.plan.by_unicast && !options.groups.empty()) compared.groups = groups;
    compared.routing = by_tables(inputs, std::move(tables));
    return compared;
}

}  // namespace

SimulationInputs::SimulationInputs(SimulateOptions given)
    : options(std::move(given)),
      log(warn_once_of_each()),
      fabric(load_fabric(options.fabric)),
      lids(likely_lids(fabric, options.settings)),
      failures(named_failures(fabric, lids, options)) {
    Parameters& parameters = options.parameters;
    options.traffic.jobs = options.settings.jobs;
    options.settings.steer_paths = !options.base_lids;
    if (options.traffic.pattern.empty())
        options.traffic.pattern = options.traffic.jobs ? "job-rings" : "uniform";
    parameters.ignore_speeds = options.settings.ignore_speeds;
    if (parameters.buffer_flits == 0)
        parameters.buffer_flits = options.buffer_packets * parameters.packet_flits;
    parameters.multicast_first = options.multicast_first.value_or(0);
    if (options.traffic.message_flits == 0) options.traffic.message_flits = parameters.packet_flits;
    if (options.directories.empty() && options.lfts.empty() && options.schemes.empty())
        options.schemes = {"ibweave"};
}

void require_delivery(const Fabric& fabric, const TableSet& tables, const std::string& name,
                      const Workers& workers) {
    for (const Fault& fault : check_tables(fabric, tables, {}, workers)) {
        if (fault.kind != FaultKind::CreditLoop && fault.kind != FaultKind::MulticastStray)
            throw RoutingError("{} cannot be simulated, as {}", quote(name), fault.example);
    }
}

std::vector<std::string> scheme_names() {
    std::vector<std::string> names(named_schemes.size());
    std::ranges::transform(named_schemes, names.begin(), &NamedScheme::name);
    return names;
}

std::vector<ComparedRouting> load_routings(const SimulationInputs& inputs) {
    const SimulateOptions& options = inputs.options;
    if (!options.mcfdbs.empty() && options.mcfdbs.size() != options.lfts.size())
        throw InputError("give one --mcfdbs for each --lfts");
    std::vector<Group> groups;
    if (!options.groups.empty() && (!options.schemes.empty() || options.plan.by_unicast))
        groups = load_groups(options.groups, inputs.fabric, inputs.lids);

    std::vector<ComparedRouting> routings;
    routings.reserve(options.directories.size() + options.lfts.size() + options.schemes.size());
    for (const std::string& directory : options.directories)
        routings.push_back(from_tables(inputs, {.directory = directory}, groups));
    for (std::size_t index = 0; index < options.lfts.size(); ++index) {
        const std::string masks = options.mcfdbs.empty() ? "" : options.mcfdbs[index];
        routings.push_back(
            from_tables(inputs, {.lfts = options.lfts[index], .mcfdbs = masks}, groups));
    }
    for (const std::string& scheme : options.schemes)
        routings.push_back(from_scheme(inputs, scheme, groups));
    return routings;
}

}  // namespace ibweave
