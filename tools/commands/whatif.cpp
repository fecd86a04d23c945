#include <fmt/format.h>

#include <algorithm>
#include <iostream>

#include "audit/cabling.hpp"
#include "emulator/events_file.hpp"
#include "emulator/ranking.hpp"
#include "support/errors.hpp"
#include "tools/common/arguments.hpp"
#include "tools/common/emulation.hpp"
#include "tools/common/inputs.hpp"
#include "tools/common/output.hpp"

namespace ibweave {

namespace {

struct WhatifOptions {
    EmulationOptions start;
    std::vector<std::string> switches;
    std::vector<std::string> cables;
    std::vector<std::string> hosts;
    std::size_t top = 0;  ///< 0 leaves the choice open.
};

constexpr std::size_t failures_printed_by_default = 20;

EventBatch named_losses(const WhatifOptions& options, const PartNames& names) {
    EventBatch losses;
    for (const std::string& name : options.switches)
        losses.push_back({Event::Kind::SwitchDown, names.find_switch(name)});
    for (const std::string& name : options.hosts)
        losses.push_back({Event::Kind::LinkDown, names.find_host(name)});
    for (const std::string& name : options.cables)
        losses.push_back({Event::Kind::LinkDown, names.find_cable(name)});
    return losses;
}

ExitCode show_losses(const Step& before, const Step& after, bool json) {
    if (json) {
        print_json({{"before", step_json(before)}, {"after", step_json(after)}});
    } else {
        std::cout << "As it is\n";
        print_step(before);
        std::cout << "Without those parts\n";
        print_step(after);
    }
    return after.failure.empty() ? ExitCode::Sound : ExitCode::Faulty;
}

std::string lost_part(const Fabric& fabric, const Event& failure) {
    if (failure.kind == Event::Kind::SwitchDown)
        return "switch " + switch_name(fabric, fabric.links()[failure.link].owner);
    return "cable " + cable_name(fabric, failure.link);
}

void print_ranking(const Fabric& fabric, const Step& before, std::span<const Consequence> ranking) {
    constexpr const char* row = "{:>8} {:>9} {:>9}  {:<15} {}\n";
    print(row, "Cut off", "Load", "Entries", "Transition", "Part");
    for (const auto& [failure, step] : ranking) {
        const Transition transition = step.transition.value_or(Transition{});
        print(row, step.cut_off.size(), fmt::format("{:.0f}", step.peak_load_beside(before)),
              transition.rewrites.entries,
              step.failure.empty() ? to_string(transition.safety) : "no tables",
              lost_part(fabric, failure));
    }
}

Json ranking_json(const EmulatedFabric& emulated, std::span<const Consequence> ranking) {
    Json list = Json::array();
    for (const auto& [failure, step] : ranking) {
        list.push_back(
            {{"event", spell(failure, emulated)}, {"part", lost_part(emulated.whole(), failure)}});
        list.back().update(step_json(step));
        list.back().erase("differences");
    }
    return list;
}

std::vector<Consequence> rank_with_progress(const EmulationInputs& inputs, Emulator& emulator) {
    PreviousRun previous{emulator.subnet().records(), emulator.subnet().state()};
    previous.state->trees.clear();
    ProgressBar bar;
    return rank_failures(inputs.fabric, emulator.subnet().settings(), inputs.sm, previous,
                         [&](std::size_t done, std::size_t total) { bar.show(done, total); });
}

ExitCode whatif(const WhatifOptions& options) {
    const EmulationInputs inputs(options.start);
    const LidMap lids = inputs.lids_for(inputs.fabric);
    const EventBatch losses = named_losses(options, PartNames(inputs.fabric, lids));
    const std::string& groups = options.start.groups;
    if (losses.empty() && !groups.empty())
        throw InputError(
            "--groups needs a --switch, --cable or --host; the ranking is for unicast");
    EmulatedFabric emulated(inputs.fabric, groups.empty()
                                               ? std::vector<Group>{}
                                               : load_groups(groups, inputs.fabric, lids));
    Emulator emulator(inputs.settings, inputs.sm, inputs.previous);
    const Step before = emulator.play(emulated, {});
    if (!before.failure.empty()) throw RoutingError(before.failure);
    if (!losses.empty())
        return show_losses(before, emulator.play(emulated, losses), options.start.json);

    const std::vector<Consequence> ranking = rank_with_progress(inputs, emulator);
    const std::size_t wanted = options.start.json ? ranking.size() : failures_printed_by_default;
    const auto worst =
        std::span(ranking).first(std::min(ranking.size(), options.top > 0 ? options.top : wanted));
    if (options.start.json) {
        print_json({{"before", step_json(before)},
                    {"tried", ranking.size()},
                    {"failures", ranking_json(emulated, worst)}});
    } else {
        print("The busiest link has a load of {:.0f} now. The worst {} of {} single failures:\n",
              before.peak_load, worst.size(), ranking.size());
        print_ranking(inputs.fabric, before, worst);
    }
    return ExitCode::Sound;
}

}  // namespace

void add_whatif_command(Commands& commands) {
    auto [command, options] = commands.add(
        whatif, "whatif", "Show what losing some parts would do, or rank all single failures");
    add_emulation(command, options.start);
    auto* top = add_number(command, "--top", options.top, 1, ~0U,
                           "List this many failures. Default: 20, or all in JSON");
    const char* const help = "Lose this one; may be repeated";
    add_list(command, "--switch", options.switches, "NAME", help)->excludes(top);
    add_list(command, "--cable", options.cables, "SWITCH:PORT", help)->excludes(top);
    add_list(command, "--host", options.hosts, "NAME", help)->excludes(top);
}

}  // namespace ibweave
