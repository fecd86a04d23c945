#include "emulator/ranking.hpp"

#include <algorithm>
#include <mutex>
#include <tuple>

#include "metrics/balance.hpp"
#include "support/parallel.hpp"

namespace ibweave {

std::vector<Consequence> rank_failures(const Fabric& fabric, const Settings& settings,
                                       std::optional<Guid> sm, const PreviousRun& previous,
                                       const Progress& progress) {
    std::vector<Consequence> ranking;
    for (SwitchIndex at = 0; at < fabric.switch_count(); ++at)
        ranking.push_back({{Event::Kind::SwitchDown, fabric.link_index(at, management_port)}});
    for (const LinkIndex cable : cables_between_switches(fabric))
        ranking.push_back({{Event::Kind::LinkDown, cable}});

    Settings one_thread = settings;
    one_thread.threads = 1;
    std::mutex reporting;
    std::size_t done = 0;
    Workers(settings.threads).for_each(ranking.size(), [&](std::size_t index, unsigned) {
        EmulatedFabric emulated(fabric, {});
        Emulator emulator(one_thread, sm, previous);
        emulator.omit_advice();
        ranking[index].step = emulator.play(emulated, {ranking[index].failure});
        const std::lock_guard lock(reporting);
        progress(++done, ranking.size());
    });
    const Step whole{.median_gigabits = reference_gigabits(fabric, settings.ignore_speeds)};
    std::ranges::stable_sort(ranking, std::greater{}, [&](const Consequence& some) {
        return std::tuple(!some.step.failure.empty(), some.step.cut_off.size(),
                          some.step.peak_load_beside(whole));
    });
    return ranking;
}

}  // namespace ibweave
