#include "harness/episodes.hpp"

#include <sstream>

#include "emulator/soak.hpp"
#include "metrics/balance.hpp"
#include "metrics/traffic.hpp"
#include "support/sequences.hpp"
#include "topology/host_distances.hpp"

namespace ibweave::testing {

namespace {

const Endpoint& first_host_of(const Fabric& fabric) {
    return *std::ranges::find_if(fabric.endpoints(), &Endpoint::carries_traffic);
}

}  // namespace

Recipe recipe_of(const std::string& shape, const Damage& damage) {
    Recipe recipe{.damage = damage};
    std::istringstream words(shape);
    words >> recipe.shape;
    for (std::string size; words >> size;) recipe.sizes.push_back(size);
    return recipe;
}

Episode::Episode(const Recipe& recipe, const Settings& settings)
    : fabric(generate_fabric(recipe)),
      emulated(fabric, {}),
      emulator(settings, first_host_of(fabric).guid) {
    emulator.omit_lower_bounds();
}

Step Episode::play(const EventBatch& batch) {
    Step step = emulator.play(emulated, batch);
    if (!step.failure.empty()) throw std::runtime_error(step.failure);
    const std::uint64_t entries = step.transition ? total_of(step.transition->stages).blanked : 0;
    blanked += entries;
    sweeps_with_blanks += entries > 0 ? 1 : 0;
    return step;
}

std::vector<EventBatch> Episode::power_on(unsigned waves, std::uint64_t seed) const {
    std::vector<SwitchIndex> order = indices(fabric.switch_count());
    std::mt19937_64 random(seed);
    shuffle_repeatably(order, random);
    std::swap(order.front(), *std::ranges::find(order, first_host_of(fabric).attached_switch));
    std::vector<EventBatch> batches(waves);
    for (std::size_t place = 0; place < order.size(); ++place) {
        const std::size_t wave = place * waves / order.size();
        if (wave == 0) continue;
        const LinkIndex own = fabric.link_index(order[place], management_port);
        batches.front().push_back({Event::Kind::SwitchDown, own});
        batches[wave].push_back({Event::Kind::SwitchUp, own});
    }
    return batches;
}

std::vector<EventBatch> Episode::isolation() const {
    const SwitchIndex at = first_host_of(fabric).attached_switch;
    return {for_cables_of(at, Event::Kind::LinkDown), for_cables_of(at, Event::Kind::LinkUp)};
}

std::vector<EventBatch> Episode::uplinks_one_by_one() const {
    const SwitchIndex leaf = switches_with_hosts(fabric).back();
    std::vector<EventBatch> batches{for_cables_of(leaf, Event::Kind::LinkDown)};
    batches.front().erase(batches.front().begin());
    for (const Event& down : EventBatch(batches.front()))
        batches.push_back({{Event::Kind::LinkUp, down.link}});
    return batches;
}

EventBatch Episode::for_cables_of(SwitchIndex at, Event::Kind kind) const {
    EventBatch batch;
    for (const Link& link : fabric.links_of(at)) {
        if (link.leads_to_switch()) batch.push_back({kind, fabric.link_index(at, link.port)});
    }
    return batch;
}

Lfts Episode::fresh_tables() {
    const Scene& scene = emulator.subnet().last().scene();
    const Survey survey(scene.fabric, scene.request.topology);
    return plan({}, {survey, scene.lids}, {.settings = scene.settings}, {}).sweep->unicast().lfts;
}

std::vector<double> drift_in_a_soak(Episode& episode, std::size_t events, std::uint64_t seed) {
    episode.emulator.omit_advice();
    episode.play({});
    std::vector<double> ratios;
    for (const EventBatch& batch : random_history(episode.emulated, events, seed)) {
        const double peak = episode.play(batch).peak_load;
        if (peak > episode.request().fabric.host_count())
            ratios.push_back(peak / measure_peak_load(episode.request(), episode.fresh_tables()));
    }
    return ratios;
}

Homecoming leave_and_return(Episode& episode, std::span<const EventBatch> batches) {
    episode.emulator.omit_advice();
    episode.play({});
    const Lfts first = episode.tables();
    episode.play(batches.front());
    const std::uint64_t forced = episode.blanked;
    for (const EventBatch& batch : batches.subspan(1)) episode.play(batch);
    return {episode.tables() == first, episode.blanked - forced};
}

ColdStart power_on_cold(Episode& episode, unsigned waves, std::uint64_t seed) {
    Step last;
    for (const EventBatch& batch : episode.power_on(waves, seed)) last = episode.play(batch);
    const auto bandwidth = [&](const Lfts& lfts) {
        return measure_traffic(episode.request(), lfts).random_bandwidth;
    };
    return {bandwidth(episode.tables()) / bandwidth(episode.fresh_tables()),
            std::ranges::any_of(last.warnings, [](const std::string& warning) {
                return warning.starts_with("a rebalance would");
            })};
}

unsigned shift_flows_after_new_uplinks(Episode& episode) {
    episode.emulator.omit_advice();
    for (const EventBatch& batch : episode.uplinks_one_by_one()) episode.play(batch);
    return measure_traffic(episode.request(), episode.tables()).shift_worst_link;
}

}  // namespace ibweave::testing
