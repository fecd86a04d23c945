// From an epoch, an observation and an intent to the next tables.
//
// Idea. The earlier state is first fitted to the fabric. LFTs are then found for the fabric without
// its drained parts: repaired if there is a state, and else fresh. If new drains turn out to need
// blank entries, that draft is dropped, and one is made in which they wait.
//
// Invariant. Nothing outside the proposal changes, so no failure has anything to undo.
//
// Cost. One search of the engines, or two if drains have to wait.

#include "plan/plan.hpp"

#include "plan/adoption.hpp"
#include "plan/engine_chain.hpp"
#include "plan/past.hpp"

namespace ibweave {

namespace {

DrainRequest drains_for(const Past& past, const Observation& observation, const Intent& intent) {
    const Fabric& fabric = *observation.survey.fabric;
    if (!past.state || intent.drains.empty())
        return {fabric, observation.lids, intent.drains, nullptr};
    const SnapshotView usable(past.state->installed, fabric);
    DrainRequest drains(fabric, observation.lids, intent.drains, &usable);
    if (past.sweep && !intent.rebalance)
        drains.keep_waiting(past.sweep->drains(), !usable.change().removed);
    return drains;
}

Candidate choose_lfts(const Past& past, const Intent& intent, HeadStart head_start,
                      const Prover& prover) {
    if (!past.state) return route_afresh(prover);
    if (!past.suits(intent.settings)) {
        Candidate fresh = route_afresh(prover);
        const bool has_no_use_for_vls = past.state->engine_asked == intent.settings.engine &&
                                        fresh.own->vls.count == 1 && past.state->vls.count == 1;
        if (intent.rebalance || !has_no_use_for_vls) {
            prover.remarks.log(Notice::StateForOtherOptions,
                               "routing afresh, as the earlier tables were made "
                               "for another engine or number of VLs");
            return fresh;
        }
    }
    if (intent.rebalance) return rebalance(prover);
    return repair({prover.scene, prover.algorithms, prover.start, prover.remarks, true},
                  std::move(head_start));
}

std::optional<Adoption> adopt_if_ours(const Past& past, const Intent& intent, const Prover& prover,
                                      const Candidate& proposed) {
    const bool is_change_asked_for =
        intent.rebalance || (past.state && !past.suits(intent.settings));
    if (!past.is_first || past.read == nullptr || is_change_asked_for ||
        proposed.update->transition.rewrites.rerouted == 0)
        return std::nullopt;
    const Log& log = prover.remarks.log;
    try {
        auto adoption = adopt_read_lfts(prover, *past.read, proposed);
        if (adoption)
            log(Notice::Information,
                "the switches' LFTs pass for ibweave's own, so those are kept");
        return adoption;
    } catch (const std::exception& error) {
        log(Notice::EnginePassedOver,
            fmt::format("a repair of the switches' LFTs is passed over: {}", error.what()));
        return std::nullopt;
    }
}

void remark_on_choice(const Past& past, const Candidate& chosen, const Log& log) {
    if (const auto& amiss = chosen.ports_without_lids)
        log(Notice::PortsUnreachable,
            fmt::format("ports that cannot be reached: {}; {}", amiss->count, amiss->example));
    const auto has_fixed_the_routes = [&](const Engine* engine) {
        return engine->traits().has_fixed_routes && engine->has_made(*past.state);
    };
    if (past.state && !chosen.engine->has_made(*past.state) &&
        std::ranges::any_of(all_engines(), has_fixed_the_routes))
        log(Notice::EngineTakesOver,
            fmt::format("engine {} takes over: {}", chosen.engine->name(), chosen.reason));
    if (chosen.disturbance_avoided > 0)
        log(Notice::RoutesWait,
            fmt::format("some routes wait for a rebalance, as they could move only "
                        "by blanking entries or cutting multicast trees, {} in all",
                        chosen.disturbance_avoided));
}

void remark_on_jobs(const Past& past, const Scene& scene, const Log& log) {
    const Fabric& fabric = *scene.fabric;
    if (scene.settings.jobs &&
        (!past.sweep || past.sweep->fabric().host_count() != fabric.host_count())) {
        for (const MisplacedAdapter& adapter : find_adapters_on_wrong_rails(fabric, Nodes(fabric)))
            log(Notice::WrongRail, "on the wrong rail: " + adapter.text);
    }
    const auto& unknown = scene.traffic.unknown_storage;
    if (unknown && (!past.sweep || past.sweep->scene().traffic.unknown_storage != unknown))
        log(Notice::JobNodesMissing, *unknown);
    for (const Job& job : scene.traffic.jobs) {
        const auto is_the_same = [&](const Job& earlier) {
            return earlier.id == job.id && earlier.port_count == job.port_count;
        };
        if (job.warnings.empty() ||
            (past.sweep && std::ranges::any_of(past.sweep->scene().traffic.jobs, is_the_same)))
            continue;
        for (const std::string& warning : job.warnings) log(Notice::JobNodesMissing, warning);
    }
}

/// Once the LFTs are in place, such masks only begin or end a tree, and are part of no cycle.
void leave_out_frozen_masks(std::span<const SickSwitch> sick, TreesOnSls& trees) {
    for (auto& [lid, installed] : trees) {
        std::erase_if(installed.tree, [&](SwitchPort output) {
            const SickSwitch* owner = find_sick(sick, output.owner);
            return owner != nullptr && !owner->takes_mfts;
        });
    }
}

TreeStart tree_start(const Past& past, const Start& start, const Candidate& chosen,
                     const Intent& intent) {
    TreeStart trees{.inherited = past.trees, .rebalance = intent.rebalance};
    if (start.delta.usable.any())
        trees.recabling = {start.delta.known_links, intent.settings.keep_trees};
    if (!start.installed || (past.read != nullptr && past.read->are_trees_fixed)) return trees;
    trees.installed = start.installed->trees();
    if (const std::vector<Stage>& stages = chosen.update->stages; !stages.empty()) {
        for (const auto& [lid, cut] : stages.front().trees) trees.installed->at(lid).tree = cut;
    }
    const bool has_sick_switches = past.read != nullptr && !past.read->sick.empty();
    if (has_sick_switches) leave_out_frozen_masks(past.read->sick, *trees.installed);
    trees.may_change_with_lfts =
        chosen.update->is_at_once && !start.installed->has_inactive_links() && !has_sick_switches;
    return trees;
}

struct Draft {
    Proposal proposal;
    std::uint64_t blanked_unforced;  ///< Entries, with no lost cable or request to excuse them.
};

Draft draft(const Past& before, std::unique_ptr<const Scene> scene, const Intent& intent,
            const Algorithms& algorithms, HeadStart head_start, const Log& log) {
    const Start start =
        head_start.loss
            ? Start(scene->usable, *head_start.preparation, before.trees, *head_start.loss)
            : Start(scene->usable, before.state.get(), before.trees, before.read);
    const bool only_jobs_differ = head_start.last != nullptr;
    if (only_jobs_differ && head_start.preparation != nullptr)
        start.installed.value().note_origin(head_start.last->whole->lfts);
    Remarks remarks{log};
    const Prover prover{*scene, algorithms, start, remarks};
    Candidate chosen = choose_lfts(before, intent, std::move(head_start), prover);
    const bool is_forced = chosen.is_forced;

    std::optional<Past> adopted;
    if (std::optional<Adoption> adoption = adopt_if_ours(before, intent, prover, chosen)) {
        adopted.emplace(before).state = std::move(adoption->state);
        adopted->trees = std::move(adoption->trees);
        chosen = std::move(adoption->kept);
    }
    const Past& past = adopted ? *adopted : before;
    chosen = with_stages(prover, std::move(chosen));
    remark_on_choice(before, chosen, log);
    remark_on_jobs(past, *scene, log);

    const bool has_changed =
        start.delta.usable.any() || !chosen.update || chosen.entries_changed() > 0;
    const std::uint64_t blanked =
        is_forced ? 0 : total_of(figures_of(chosen.update->stages)).blanked;
    Proposal proposal{.trees = tree_start(past, start, chosen, intent),
                      .occasion = {past.is_first, has_changed && (!only_jobs_differ || is_forced),
                                   chosen.home.has_value()},
                      .verify_seconds = remarks.verify_seconds};
    proposal.update = std::move(chosen.update);
    Legacy legacy{past.state ? past.state->grid : std::nullopt, std::move(chosen.home),
                  chosen.keeps_home ? past.state : nullptr};
    proposal.sweep =
        std::make_shared<const Sweep>(std::move(scene), std::move(chosen), std::move(legacy));
    return {std::move(proposal), blanked};
}

}  // namespace

Proposal plan(Epoch now, const Observation& observation, const Intent& intent,
              const Algorithms& algorithms, const Preparation* preparation) {
    Notices notices;
    const Log log = [&](Notice notice, const std::string& line) {
        notices.emplace_back(notice, line);
    };
    const Past past(std::move(now), observation, log);
    const std::size_t said_of_the_past = notices.size();
    const auto draft_in = [&](std::unique_ptr<const Scene> scene, std::optional<CableLoss> loss) {
        notices.resize(said_of_the_past);
        HeadStart head_start = head_start_for(past, *scene, preparation, std::move(loss));
        return draft(past, std::move(scene), intent, algorithms, std::move(head_start), log);
    };
    const auto draft_with = [&](const DrainRequest& drains) {
        return draft_in(std::make_unique<const Scene>(observation, intent, drains), {});
    };
    try {
        const std::optional<CableLoss> loss = prepared_loss(past, observation, intent, preparation);
        auto [first, blanked] = loss
                                    ? draft_in(std::make_unique<const Scene>(
                                                   observation, intent, past.sweep->scene(), *loss),
                                               loss)
                                    : draft_with(drains_for(past, observation, intent));
        DrainRequest drains = first.sweep->scene().drains;
        const bool do_drains_wait = blanked > 0 && drains.postpone_new_ones(fmt::format(
                                                       "it would blank {} entries", blanked));
        Proposal proposal = do_drains_wait ? draft_with(drains).proposal : std::move(first);
        proposal.notices = std::move(notices);
        return proposal;
    } catch (const RoutingError& cause) {
        throw Refusal(cause, std::move(notices), dynamic_cast<const NoSafeWay*>(&cause) != nullptr);
    }
}

}  // namespace ibweave
