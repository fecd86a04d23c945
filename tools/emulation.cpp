#include "emulation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iostream>

#include "assessment_output.hpp"
#include "formats/port_names.hpp"
#include "formats/scanner.hpp"
#include "inputs.hpp"
#include "subnet/addressing.hpp"
#include "support/text.hpp"

namespace ibweave {

namespace {

constexpr std::size_t most_parts_printed = 20;

template <typename Item, typename Describe>
void print_some(const std::vector<Item>& items, std::string_view indent, Describe describe) {
    for (const Item& item : std::span(items).first(std::min(items.size(), most_parts_printed)))
        std::cout << indent << describe(item) << '\n';
    if (items.size() > most_parts_printed)
        std::cout << fmt::format("{}and {} more, which --json lists\n", indent,
                                 items.size() - most_parts_printed);
}

}  // namespace

Stage::Stage(const EmulationOptions& options)
    : settings(options.settings),
      site_lists(load_site_lists(options.fabric)),
      fabric(load_fabric(options.fabric, site_lists)) {
    if (!options.previous.empty())
        legacy = load_previous(options.previous, fabric, !options.groups.empty(), log_as_warning);
    if (settings.lanes == 0) settings.lanes = legacy.memory ? legacy.memory->lanes_asked : 1;
    if (settings.engine == Engine::Auto && legacy.memory)
        settings.engine = parse_engine(legacy.memory->engine_asked);
    // A wrong choice of engine is refused here; later it is a fault that makes it unsuited.
    settings.replace_unsuited_engine = legacy.memory.has_value();
    const LidMap lids = lids_for(fabric);
    if (settings.engine == Engine::DimensionOrder && !legacy.memory)
        Subnet(settings, log_nothing).sweep(fabric, lids);
    settings.replace_unsuited_engine = true;
    if (!options.manager.empty()) {
        manager = fabric.endpoints()[PortNames(fabric, lids).find(options.manager).endpoint].guid;
    } else if (const auto node = as_hexadecimal(options.fabric.subnet)) {
        manager = Guid{*node};
    }
}

LidMap Stage::lids_for(const Fabric& some) const {
    return address_fabric(some, legacy.records, settings, log_nothing).lids;
}

Json step_json(const Step& step) {
    Json object{{"sound", step.failure.empty()},
                {"differences", Json::array()},
                {"cut_off", Json::array()},
                {"warnings", step.warnings}};
    for (const auto& [kind, part] : step.differences)
        object["differences"].push_back({{"kind", kind}, {"part", part}});
    for (const Endpoint& host : step.cut_off) object["cut_off"].push_back(name_json(host));
    if (!step.failure.empty()) {
        object["error"] = step.failure;
        return object;
    }
    object["lids_moved"] = step.lids_moved;
    object["change"] = step.transition ? transition_json(*step.transition) : Json();
    object["balance"] = {
        {"max_routes_per_link", step.most_routes},
        {"lower_bound", step.lower_bound},
        {"max_load_per_link", step.peak_load},
        {"median_gigabits", step.median_gigabits ? Json(*step.median_gigabits) : Json()}};
    object["multicast"] = {{"max_groups_per_link", step.multicast.most_trees},
                           {"lower_bound", step.multicast.trees_bound},
                           {"max_load_per_link", step.multicast.highest_load}};
    return object;
}

void print_step(const Step& step) {
    print_some(step.differences, "  ", [](const Difference& difference) {
        return in_words(difference.kind) + ": " + difference.part;
    });
    if (!step.cut_off.empty())
        std::cout << fmt::format("  hosts cut off: {}\n", step.cut_off.size());
    print_some(step.cut_off, "    ", [](const Endpoint& host) {
        return fmt::format("{} ({})", quote(host.description), to_string(host.guid));
    });
    for (const std::string& warning : step.warnings) std::cout << "  warning: " << warning << '\n';
    if (!step.failure.empty()) {
        std::cout << "  FAILED: " << step.failure << '\n';
        return;
    }
    if (step.transition) {
        std::cout << "  " << describe_rewrites(*step.transition) << '\n';
        if (step.transition->rewrites.entries + step.transition->masks > 0)
            std::cout << "  " << describe_mix(*step.transition) << '\n';
    }
    std::cout << "  sound; ";
    if (step.median_gigabits && step.peak_load != static_cast<double>(step.most_routes))
        std::cout << describe_load(step.peak_load, *step.median_gigabits) << "; ";
    std::cout << fmt::format("at most {} routes on a link (lower bound {})", step.most_routes,
                             step.lower_bound);
    if (step.multicast.most_trees > 0)
        std::cout << fmt::format(" and {} multicast trees", step.multicast.most_trees);
    std::cout << '\n';
}

}  // namespace ibweave
