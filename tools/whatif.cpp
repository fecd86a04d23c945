#include <fmt/format.h>

#include <algorithm>
#include <iostream>

#include "commands.hpp"
#include "emulation.hpp"
#include "emulator/events_file.hpp"
#include "emulator/ranking.hpp"
#include "inputs.hpp"
#include "progress_bar.hpp"
#include "subnet/cabling.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace ibweave {

namespace {

constexpr std::size_t failures_printed_by_default = 20;

Moment named_losses(const WhatifOptions& options, const PartNames& names) {
    Moment losses;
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
    std::cout << fmt::format(row, "Cut off", "Load", "Entries", "Mix", "Part");
    for (const auto& [failure, step] : ranking) {
        const Transition transition = step.transition.value_or(Transition{});
        std::cout << fmt::format(row, step.cut_off.size(),
                                 fmt::format("{:.0f}", step.peak_load_beside(before)),
                                 transition.rewrites.entries,
                                 step.failure.empty() ? to_string(transition.safety) : "no tables",
                                 lost_part(fabric, failure));
    }
}

Json ranking_json(const World& world, std::span<const Consequence> ranking) {
    Json list = Json::array();
    for (const auto& [failure, step] : ranking) {
        list.push_back(
            {{"event", spell(failure, world)}, {"part", lost_part(world.whole(), failure)}});
        list.back().update(step_json(step));
        list.back().erase("differences");
    }
    return list;
}

std::vector<Consequence> rank_with_progress(const Stage& stage, Emulator& emulator) {
    Legacy legacy{emulator.records(), emulator.subnet().memory()};
    legacy.memory->trees.clear();
    ProgressBar bar;
    return rank_failures(stage.fabric, emulator.settings(), stage.manager, legacy,
                         [&](std::size_t done, std::size_t total) { bar.show(done, total); });
}

}  // namespace

ExitCode whatif(const WhatifOptions& options) {
    const Stage stage(options.start);
    const LidMap lids = stage.lids_for(stage.fabric);
    const Moment losses = named_losses(options, PartNames(stage.fabric, lids));
    const std::string& groups = options.start.groups;
    if (losses.empty() && !groups.empty())
        throw InputError(
            "--groups needs a --switch, --cable or --host; the ranking is for unicast");
    World world(stage.fabric,
                groups.empty() ? std::vector<Group>{} : load_groups(groups, stage.fabric, lids));
    Emulator emulator(stage.settings, stage.manager, stage.legacy);
    const Step before = emulator.play(world, {});
    if (!before.failure.empty()) throw RoutingError(before.failure);
    if (!losses.empty())
        return show_losses(before, emulator.play(world, losses), options.start.json);

    const std::vector<Consequence> ranking = rank_with_progress(stage, emulator);
    const std::size_t wanted = options.start.json ? ranking.size() : failures_printed_by_default;
    const auto worst =
        std::span(ranking).first(std::min(ranking.size(), options.top > 0 ? options.top : wanted));
    if (options.start.json) {
        print_json({{"before", step_json(before)},
                    {"tried", ranking.size()},
                    {"failures", ranking_json(world, worst)}});
    } else {
        std::cout << fmt::format(
            "The busiest link has a load of {:.0f} now. The worst {} of {} single failures:\n",
            before.peak_load, worst.size(), ranking.size());
        print_ranking(stage.fabric, before, worst);
    }
    return ExitCode::Sound;
}

}  // namespace ibweave
