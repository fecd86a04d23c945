#include "plan/scene.hpp"

#include "drain/sick_routes.hpp"
#include "fabric/differences.hpp"

namespace ibweave {

namespace {

std::unique_ptr<const ReadTables> tables_if_sick(const std::optional<ReadTables>& read) {
    return read && !read->sick.empty() ? std::make_unique<const ReadTables>(*read) : nullptr;
}

PoorCables parts_to_avoid(const Observation& observation, CableEnds damped) {
    PoorCables poor = observation.poor;
    poor.unreliable.merge(damped);
    if (!observation.tables) return poor;
    for (const SickSwitch& sick : observation.tables->sick) poor.sick.push_back(sick.at);
    poor.pinned =
        links_pinned_by_the_sick(*observation.survey.fabric, observation.lids, *observation.tables);
    return poor;
}

Request request_in(const UsableFabric& usable, const Observation& observation,
                   const Intent& intent) {
    const Settings& settings = intent.settings;
    return {{usable.fabric(), usable.lids(), settings.ignore_speeds,
             Workers(settings.threads, intent.stop)},
            usable.is_whole() ? observation.survey.topology
                              : Topology(usable.fabric(), Workers(settings.threads)),
            settings.vls};
}

/// Drains that wait or are refused are judged anew at each sweep.
bool are_settled(std::span<const Drain> drains) {
    return std::ranges::all_of(drains, [](const Drain& drain) {
        return drain.state == Drain::State::Drained || drain.state == Drain::State::Absent;
    });
}

/// While hosts need some poor cable, another loss can make them need the next.
bool keeps_off(const UsableFabric& usable, const CableEnds& cables) {
    return std::ranges::none_of(cables, [&](const CableEnd& end) {
        const LinkIndex link = find_cable_end(usable.whole(), end);
        return link != no_index && usable.has_cable(link);
    });
}

}  // namespace

Scene::Scene(const Observation& observation, const Intent& intent, DrainRequest asked)
    : settings(intent.settings),
      is_awaited(intent.is_awaited),
      ready_job_routes(intent.ready_job_routes),
      fabric(observation.survey.fabric),
      lids(observation.lids),
      read(tables_if_sick(observation.tables)),
      poor(parts_to_avoid(observation, intent.damped)),
      drains(std::move(asked)),
      usable(*fabric, lids, drains.decide(poor)),
      request(request_in(usable, observation, intent)),
      traffic(usable.fabric(), settings.jobs.get()) {}

Scene::Scene(const Observation& observation, const Intent& intent, const Scene& earlier,
             const CableLoss& loss)
    : settings(intent.settings),
      is_awaited(intent.is_awaited),
      fabric(observation.survey.fabric),
      lids(observation.lids),
      poor(earlier.poor),
      drains(*fabric, earlier.drains.drains()),
      usable(*fabric, lids, earlier.usable, loss.usable),
      request(request_in(usable, observation, intent)),
      traffic(loss.keeps_traffic ? earlier.traffic
                                 : KnownTraffic(usable.fabric(), settings.jobs.get())) {}

bool Scene::has_the_terms_of(const Observation& observation, const Intent& intent) const {
    return observation.lids == lids && intent.settings.ignore_speeds == settings.ignore_speeds &&
           std::ranges::equal(drains.drains(), intent.drains, {}, &Drain::name) &&
           parts_to_avoid(observation, intent.damped) == poor;
}

bool Scene::stays_but_for_jobs(const Observation& observation, const Intent& intent) const {
    return !intent.rebalance && has_the_terms_of(observation, intent) &&
           differences(*fabric, *observation.survey.fabric).empty();
}

std::optional<CableLoss> Scene::loss_in(const Observation& observation,
                                        const Intent& intent) const {
    if (read || observation.tables || !has_the_terms_of(observation, intent) ||
        !are_settled(drains.drains()) || !keeps_off(usable, poor.unreliable) ||
        !keeps_off(usable, poor.stuck))
        return std::nullopt;
    const Fabric& later = *observation.survey.fabric;
    std::optional<std::vector<LinkIndex>> lost = links_lost(*fabric, later);
    if (!lost || lost->empty()) return std::nullopt;
    std::optional<std::vector<LinkIndex>> lost_usable = usable.restrict(*lost);
    const bool has_the_same_names = are_named_alike(*fabric, later);
    const bool do_names_matter = !intent.drains.empty() || !usable.is_whole();
    if (!lost_usable || (do_names_matter && !has_the_same_names)) return std::nullopt;
    return CableLoss{
        std::move(*lost), std::move(*lost_usable),
        has_the_same_names && are_the_same(settings.jobs.get(), intent.settings.jobs.get())};
}

}  // namespace ibweave
