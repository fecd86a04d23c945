// Tries all single failures.
//
// Idea. The threads share one epoch, with its repairs prepared as the plugin has them between
// sweeps, and drop each proposal.
//
// Cost. For a cable, a few passes over the links, and then only the routes that it touches. For a
// switch, or a cable whose loss breaks the order of the switches, a look at every entry.

#include "emulator/ranking.hpp"

#include <mutex>

#include "support/errors.hpp"
#include "support/parallel.hpp"

namespace ibweave {

std::vector<Event> single_failures(const Fabric& fabric) {
    std::vector<Event> failures;
    for (SwitchIndex at = 0; at < fabric.switch_count(); ++at)
        failures.push_back({Event::Kind::SwitchDown, fabric.link_index(at, management_port)});
    for (const LinkIndex cable : cables_between_switches(fabric))
        failures.push_back({Event::Kind::LinkDown, cable});
    return failures;
}

std::vector<Step> try_failures(const RoutedSubnet& subnet, std::span<const Event> failures,
                               const Progress& progress) {
    Emulator emulator(subnet.settings, subnet.sm, subnet.routing);
    emulator.subnet().intent.settings.threads = 1;
    emulator.omit_advice();
    if (!subnet.wants_lower_bounds) emulator.omit_lower_bounds();
    EmulatedFabric whole(subnet.fabric, {});
    if (const Step step = emulator.play(whole, {}); !step.failure.empty())
        throw RoutingError(step.failure);
    emulator.subnet().prepare();

    const Workers workers(subnet.settings.threads);
    std::vector<Step> steps(failures.size());
    std::mutex reporting;
    std::size_t done = 0;
    workers.for_each(failures.size(), [&](std::size_t index, unsigned) {
        steps[index] = emulator.rehearse(subnet.fabric, failures[index]);
        const std::lock_guard lock(reporting);
        progress(++done, failures.size());
    });
    return steps;
}

}  // namespace ibweave
