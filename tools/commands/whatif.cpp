#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <iostream>
#include <sstream>

#include "audit/cabling.hpp"
#include "drain/sharp.hpp"
#include "emulator/events_file.hpp"
#include "emulator/ranking.hpp"
#include "formats/state/state_file.hpp"
#include "metrics/balance.hpp"
#include "support/errors.hpp"
#include "tools/common/arguments.hpp"
#include "tools/common/emulation.hpp"
#include "tools/common/gates.hpp"
#include "tools/common/inputs.hpp"
#include "tools/common/output.hpp"
#include "tools/common/shards.hpp"
#include "tools/report/failure_ranking.hpp"
#include "verify/trace.hpp"

namespace ibweave {

namespace {

struct WhatifOptions {
    EmulationOptions start;
    std::vector<std::string> switches;
    std::vector<std::string> cables;
    std::vector<std::string> hosts;
    std::vector<std::string> drains;
    std::vector<std::string> fail_on;
    std::string lfts;
    std::string shard;
    std::string out;
    std::size_t top = 0;  ///< 0 leaves the choice open.
};

EventBatch named_losses(const WhatifOptions& options, const PartNames& names) {
    EventBatch losses;
    for (const std::string& name : options.switches)
        losses.push_back({Event::Kind::SwitchDown, names.find_switch(name)});
    for (const std::string& list : options.hosts) {
        for (const LinkIndex link : names.find_hosts(list))
            losses.push_back({Event::Kind::LinkDown, link});
    }
    for (const std::string& name : options.cables)
        losses.push_back({Event::Kind::LinkDown, names.find_cable(name)});
    for (const std::string& name : options.drains)
        losses.push_back({Event::Kind::Drain, names.find_part(name)});
    return losses;
}

/// The routes between hosts that a part carries under the site's own LFTs.
class SiteRoutes {
public:
    SiteRoutes(const Fabric& fabric, const std::string& file, const Workers& workers)
        : fabric_(fabric) {
        if (file.empty()) return;
        const TableSet tables = load_tables({.lfts = file}, fabric);
        if (!all_hosts_reach_each_other(fabric, tables.lids, tables.unicast))
            throw RoutingError(
                "under these LFTs some hosts do not reach each other even now; see ibweave check");
        on_link_ =
            measure_balance({fabric, tables.lids, true, workers}, tables.unicast).routes_on_link;
    }

    bool are_known() const { return !on_link_.empty(); }

    std::size_t hash() const {
        return std::hash<std::string>{}(fmt::format("{}", fmt::join(on_link_, " ")));
    }

    std::uint64_t through(LinkIndex part) const {
        const Link& link = fabric_.links()[part];
        const std::uint64_t others = std::max(fabric_.host_count(), 1U) - 1;
        if (link.leads_to_switch()) return on_link_[part] + on_link_[fabric_.reverse(part)];
        if (link.port != management_port) return 2 * others;
        std::uint64_t routes = others * fabric_.hosts_on(link.owner);
        for (const Link& out : fabric_.links_of(link.owner)) {
            if (out.leads_to_switch())
                routes += on_link_[fabric_.link_index(out.peer_switch, out.peer_port)];
        }
        return routes;
    }

private:
    const Fabric& fabric_;
    std::vector<std::uint64_t> on_link_;
};

/// The `losses` are parts of the `whole` fabric, and the step's drains of the `swept` one.
void add_sharp_warnings(const Fabric& whole, const EventBatch& losses, const Fabric& swept,
                        Step& after) {
    for (const Event& loss : losses) {
        if (loss.kind != Event::Kind::Drain)
            after.warnings.push_back(sharp_warning(whole, loss.link));
    }
    for (const Drain& drain : after.drains) after.warnings.push_back(sharp_warning(swept, drain));
    std::erase(after.warnings, "");
}

void show_losses(const Fabric& fabric, const SiteRoutes& site, const EventBatch& losses,
                 const Step& before, const Step& after, bool json) {
    Json object{{"before", step_json(before)}, {"after", step_json(after)}};
    for (const Event& loss : site.are_known() ? losses : EventBatch()) {
        object["site_routes"].push_back(
            {{"part", part_name(fabric, loss.link)}, {"routes", site.through(loss.link)}});
        if (!json)
            print("Under the given LFTs, {} routes between hosts pass {}\n",
                  site.through(loss.link), part_name(fabric, loss.link));
    }
    if (json) return print_json(object);
    std::cout << "As it is\n";
    print_step(before);
    std::cout << "Without those parts\n";
    print_step(after);
}

bool trips_a_gate(const WhatifOptions& options, const Step& step) {
    const auto is_asked = [&](const std::string& gate) { return has_word(options.fail_on, gate); };
    return std::ranges::any_of(gates_tripped_by(step), is_asked) ||
           (!step.failure.empty() && !options.fail_on.empty());
}

RankedFailure describe_failure(const EmulatedFabric& emulated, const SiteRoutes& site,
                               const Event& failure, const Step& step, const Step& before) {
    const Transition transition = step.transition.value_or(Transition{});
    const StageFigures total = total_of(transition.stages);
    RankedFailure ranked{part_name(emulated.whole(), failure.link),
                         severity_of(step, before),
                         transition.rewrites.entries,
                         transition.stages.size(),
                         total.blanked,
                         std::string(step.failure.empty() ? to_string(total.safety) : "no tables")};
    ranked.details = {{"event", spell(failure, emulated)}, {"part", ranked.part}};
    ranked.details.update(step_json(step));
    ranked.details.erase("differences");
    if (site.are_known())
        ranked.details["site_routes"] = *(ranked.site_routes = site.through(failure.link));
    return ranked;
}

/// The state has the cabling, the LFTs and the settings that made them.
std::string setting_of(const RoutedSubnet& subnet, const SiteRoutes& site) {
    std::ostringstream state;
    write_state(state, *subnet.routing.state, {});
    return fmt::format("{:x} {} {} {:x}", std::hash<std::string_view>{}(state.view()),
                       subnet.settings.ignore_speeds, number(subnet.sm.value_or(Guid{})),
                       site.hash());
}

ExitCode rank_failures(const WhatifOptions& options, const RoutedSubnet& subnet,
                       const SiteRoutes& site, const Step& before) {
    const std::vector<Event> all = single_failures(subnet.fabric);
    const std::vector<std::size_t> places = items_of_shard(options.shard, all.size());
    std::vector<Event> failures(places.size());
    std::ranges::transform(places, failures.begin(), [&](std::size_t place) { return all[place]; });
    const std::vector<Step> steps =
        try_failures(subnet, failures,
                     [bar = std::make_shared<ProgressBar>()](std::size_t done, std::size_t total) {
                         bar->show(done, total);
                     });
    const EmulatedFabric emulated(subnet.fabric, {});
    FailureRanking ranking{options.shard.empty() ? "" : setting_of(subnet, site), all.size(),
                           before.peak_load, step_json(before)};
    for (std::size_t index = 0; index < places.size(); ++index)
        ranking.failures[places[index]] =
            describe_failure(emulated, site, failures[index], steps[index], before);
    ranking.trips_a_gate =
        std::ranges::any_of(steps, [&](const Step& step) { return trips_a_gate(options, step); });
    if (options.shard.empty())
        show_ranking(ranking, options.top, options.start.json);
    else
        write_to(options.out, [&](std::ostream& out) { write_ranking_shard(out, ranking); });
    return ranking.trips_a_gate ? ExitCode::Faulty : ExitCode::Sound;
}

ExitCode whatif(const WhatifOptions& options) {
    const EmulationInputs inputs(options.start);
    const LidMap lids = inputs.lids_for(inputs.fabric);
    const EventBatch losses = named_losses(options, PartNames(inputs.fabric, lids));
    const std::string& groups = options.start.groups;
    if (losses.empty() && !groups.empty())
        throw InputError(
            "--groups needs a --switch, --cable, --host or --drain; the ranking is for unicast");
    EmulatedFabric emulated(inputs.fabric, groups.empty()
                                               ? std::vector<Group>{}
                                               : load_groups(groups, inputs.fabric, lids));
    Emulator emulator(inputs.settings, inputs.sm, inputs.previous);
    const Step before = emulator.play(emulated, {});
    if (!before.failure.empty()) throw RoutingError(before.failure);
    const SiteRoutes site(inputs.fabric, options.lfts, Workers(inputs.settings.threads));
    if (!losses.empty()) {
        Step after = emulator.play(emulated, losses);
        if (after.failure.empty())
            add_sharp_warnings(inputs.fabric, losses, emulator.subnet().fabric(), after);
        show_losses(inputs.fabric, site, losses, before, after, options.start.json);
        const bool is_done_well =
            after.failure.empty() && std::ranges::all_of(after.drains, is_done);
        return is_done_well && !trips_a_gate(options, after) ? ExitCode::Sound : ExitCode::Faulty;
    }

    OfflineSubnet& routed = emulator.subnet();
    RoutedSubnet subnet{inputs.fabric,
                        routed.intent.settings,
                        inputs.sm,
                        {routed.records(), routed.state()},
                        options.start.json || !options.shard.empty()};
    subnet.routing.state->trees.clear();
    return rank_failures(options, subnet, site, before);
}

}  // namespace

void add_whatif_command(Commands& commands) {
    auto [command, options] = commands.add(
        whatif, "whatif", "Show what losing some parts would do, or rank all single failures");
    add_emulation(command, options.start);
    auto* top = add_number(command, "--top", options.top, 1, ~0U,
                           "List this many failures. Default: 20, or all in JSON");
    add_text(command, "--lfts", options.lfts, "FILE",
             "Count the routes that each part carries under these LFTs");
    add_fail_on(command, options.fail_on, {"cut-off", "unsafe-transition"});
    const char* const help = "Lose this one; may be repeated";
    add_list(command, "--switch", options.switches, "NAME", help)->excludes(top);
    add_list(command, "--cable", options.cables, "SWITCH:PORT", help)->excludes(top);
    add_list(command, "--host", options.hosts, "LIST", help)->excludes(top);
    add_list(command, "--drain", options.drains, "SWITCH[:PORT]", "Drain this one; may be repeated")
        ->excludes(top);
    add_shard(command, options.shard, options.out)
        ->excludes("--switch", "--cable", "--host", "--drain", "--top", "--json");
}

}  // namespace ibweave
