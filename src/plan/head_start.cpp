#include "plan/head_start.hpp"

#include "fabric/differences.hpp"

namespace ibweave {

namespace {

bool are_routed_alike(const Request& one, const Request& other) {
    const auto identity = [](const Switch& some) { return std::pair(some.guid, some.port_count); };
    return one.lids == other.lids && one.ignore_speeds == other.ignore_speeds &&
           differences(one.fabric, other.fabric).empty() &&
           std::ranges::equal(one.fabric.switches(), other.fabric.switches(), {}, identity,
                              identity);
}

bool is_for(const Past& past, const Preparation* prepared) {
    return prepared != nullptr && prepared->sweep == past.sweep &&
           past.state == past.sweep->state() && past.read == nullptr;
}

Unproven mend_layers(const Scene& scene, const Preparation& prepared, const CableLoss& loss) {
    auto [routing, updown] = prepared.repair->run(scene.request, loss.usable);
    Unproven layers{.own = std::make_shared<const UnicastRouting>(std::move(routing)),
                    .jobs = {.groundwork = {.paths = {updown, &updown->paths}}}};
    if (prepared.jobs && loss.keeps_traffic) {
        layers.usable =
            with_lfts(*layers.own, prepared.jobs->mend(*updown, layers.own->lfts, loss.usable));
        layers.jobs.ids = prepared.sweep->lfts().jobs.ids;
        layers.jobs.are_some_left = prepared.sweep->lfts().jobs.are_some_left;
    }
    return layers;
}

}  // namespace

std::optional<CableLoss> prepared_loss(const Past& past, const Observation& observation,
                                       const Intent& intent, const Preparation* prepared) {
    if (!is_for(past, prepared)) return std::nullopt;
    std::optional<CableLoss> loss = past.sweep->scene().loss_in(observation, intent);
    return loss && prepared->repair->keeps_its_order(loss->usable) ? loss : std::nullopt;
}

HeadStart head_start_for(const Past& past, const Scene& scene, const Preparation* prepared,
                         std::optional<CableLoss> loss) {
    if (loss && prepared->repair->keeps_its_graph(scene.request.topology, loss->usable))
        return {nullptr, prepared, std::move(loss)};
    if (!past.sweep || !scene.settings.jobs ||
        !are_routed_alike(past.sweep->scene().request, scene.request))
        return {};
    const bool has_baseline =
        is_for(past, prepared) && scene.usable.is_whole() && !prepared->of_whole;
    return {&past.sweep->lfts(), has_baseline ? prepared : nullptr};
}

std::optional<Candidate> run_prepared_repair(const Prover& prover, const Engine& engine,
                                             HeadStart& head_start) {
    if (!head_start.loss || head_start.preparation->sweep->lfts().engine != &engine)
        return std::nullopt;
    const Preparation& prepared = *head_start.preparation;
    const CableLoss loss = *std::exchange(head_start.loss, std::nullopt);
    prover.remarks.log(Notice::Information, "only cables are lost, and their repair was prepared");
    return prover.prove(engine, "a prepared repair",
                        [&] { return mend_layers(prover.scene, prepared, loss); },
                        {&prepared, loss});
}

std::optional<Candidate> prove_last_again(const Prover& prover, const HeadStart& head_start) {
    const ProvenLfts& last = *head_start.last;
    const ProvenLfts* installed = head_start.preparation != nullptr ? &last : nullptr;
    std::optional<Candidate> same =
        prover.prove(*last.engine, "the last routing",
                     [&] {
                         return Unproven{.own = last.own,
                                         .jobs = {.groundwork = last.jobs.groundwork},
                                         .installed = installed};
                     },
                     {head_start.preparation});
    if (same) same->reason = last.reason;
    return same;
}

}  // namespace ibweave
