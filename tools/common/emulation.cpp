#include "tools/common/emulation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iostream>

#include "formats/text/port_names.hpp"
#include "formats/text/scanner.hpp"
#include "plan/addressing.hpp"
#include "support/text.hpp"
#include "tools/report/assessment_output.hpp"
#include "tools/report/job_output.hpp"

namespace ibweave {

namespace {

constexpr std::size_t most_parts_printed = 20;

template <typename Item, typename Describe>
void print_some(const std::vector<Item>& items, std::string_view indent, Describe describe) {
    for (const Item& item : std::span(items).first(std::min(items.size(), most_parts_printed)))
        std::cout << indent << describe(item) << '\n';
    if (items.size() > most_parts_printed)
        print("{}and {} more, which --json lists\n", indent, items.size() - most_parts_printed);
}

}  // namespace

EmulationInputs::EmulationInputs(const EmulationOptions& options)
    : settings(options.settings),
      site_lists(load_site_lists(options.fabric)),
      fabric(load_fabric(options.fabric, site_lists)) {
    if (!options.previous.empty())
        previous = load_previous(options.previous, fabric, !options.groups.empty(), log_as_warning);
    if (settings.vls == 0) settings.vls = previous.state ? previous.state->vls_asked : 1;
    if (settings.engine == auto_engine && previous.state)
        settings.engine = previous.state->engine_asked;
    // A wrong choice of engine is refused here; later it is a fault that makes it unsuited.
    settings.replace_unsuited_engine = previous.state.has_value();
    const LidMap lids = lids_for(fabric);
    const Engine* engine = find_engine(settings.engine);
    if (engine != nullptr && !engine->traits().routes_any_fabric && !previous.state)
        fresh_tables(fabric, settings, {}, log_nothing);
    settings.replace_unsuited_engine = true;
    if (!options.sm.empty()) {
        sm = fabric.endpoints()[PortNames(fabric, lids).find(options.sm).endpoint].guid;
    } else if (const auto node = as_hexadecimal(options.fabric.subnet)) {
        sm = Guid{*node};
    }
}

LidMap EmulationInputs::lids_for(const Fabric& some) const {
    return likely_lids(some, settings, previous.records);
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
    object["drains"] = drains_json(step.drains);
    if (step.job_pace) object["jobs"] = paces_json(*step.job_pace);
    object["lids_moved"] = step.lids_moved;
    object["change"] =
        step.transition ? transition_json(*step.transition, Writing::InStages) : Json();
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
    print_some(step.differences, "  ",
               [](const Difference& difference) { return describe(difference); });
    if (!step.cut_off.empty()) print("  hosts cut off: {}\n", step.cut_off.size());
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
        if (!step.transition->stages.empty())
            std::cout << "  " << describe_stages(step.transition->stages) << '\n';
    }
    print_some(step.drains, "  ", [](const Drain& drain) { return describe(drain); });
    if (step.job_pace) print("  the jobs get: {}\n", describe_paces(*step.job_pace));
    std::cout << "  sound; ";
    if (step.median_gigabits && step.peak_load != static_cast<double>(step.most_routes))
        std::cout << describe_load(step.peak_load, *step.median_gigabits) << "; ";
    print("at most {} routes on a link (lower bound {})", step.most_routes, step.lower_bound);
    if (step.multicast.most_trees > 0) print(" and {} multicast trees", step.multicast.most_trees);
    std::cout << '\n';
}

}  // namespace ibweave
