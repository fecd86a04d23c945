#include "subnet/subnet.hpp"

#include <algorithm>
#include <array>
#include "metrics/balance.hpp"
#include "subnet/balance_advice.hpp"
#include "subnet/diagnosis.hpp"
#include "subnet/readiness.hpp"
#include "subnet/tree_advice.hpp"

namespace ibweave {

namespace {

/// A switch that has come takes over the place of one that is absent.
std::optional<GridRecord> remember_grid(const Fabric& fabric, const UnicastRouting& routing,
                                        std::optional<GridRecord> earlier) {
    if (!routing.embedding) return earlier;
    GridRecord record{routing.embedding->grid};
    std::vector<bool> taken(record.grid.size());
    for (SwitchIndex at = 0; at < fabric.switch_count(); ++at)
        taken[record.places[fabric.switches()[at].guid] = routing.embedding->places[at]] = true;
    if (!earlier || earlier->grid != record.grid) return record;
    std::erase_if(earlier->places, [&](const auto& known) { return taken[known.second]; });
    record.places.merge(earlier->places);
    return record;
}

std::vector<Group> group_of_each_tree(std::span<const RoutedGroup> routed) {
    std::vector<Group> groups;
    for (auto& [tree, duty] : duties_of_trees(routed)) groups.push_back(std::move(duty));
    return groups;
}

/// Adds the time until it goes out of scope to a total.
class Charge {
public:
    explicit Charge(Timings& timings) : timings_(timings) {}
    Charge(const Charge&) = delete;
    Charge& operator=(const Charge&) = delete;
    ~Charge() { timings_.total += stopwatch_.lap(); }

private:
    Timings& timings_;
    Stopwatch stopwatch_;
};

}  // namespace

struct Subnet::State {
    State(Fabric swept, LidMap addresses, Workers workers)
        : fabric(std::move(swept)), lids(std::move(addresses)), verifier(fabric, workers) {}

    Task task() const { return {fabric, lids, lanes_asked}; }

    Fabric fabric;
    LidMap lids;
    Verifier verifier;
    std::optional<Successor> unicast;
    unsigned lanes_asked = 1;
    bool in_memory = false;

    std::vector<bool> old_links;
    bool recabled = false;
    std::map<Lid, RememberedTree> old_trees;
    bool is_first = false;  ///< Since the start, or since the memory was recalled.
    bool is_planned_ahead = false;
    bool balance_judged = false;
    bool trees_judged = false;
    std::optional<Readiness> readiness;
    std::optional<Forest> forest;  ///< Made when the first group comes.
    Timings timings;
};

Subnet::Subnet(const Settings& settings, Log log, Methods methods)
    : settings_(settings), log_(std::move(log)), methods_(std::move(methods)) {}

Subnet::Subnet(const Settings& settings, Log log)
    : Subnet(settings, std::move(log), standard_methods(settings)) {}

Subnet::~Subnet() = default;

void Subnet::recall(std::optional<Memory> memory) {
    state_.reset();
    memory_ = std::move(memory);
}

void Subnet::sweep(Fabric fabric, LidMap lids, Renewal renewal) {
    auto state =
        std::make_unique<State>(std::move(fabric), std::move(lids), Workers(settings_.threads));
    const Charge charge(state->timings);
    update_memory();
    state->is_first = !routed();
    const std::unique_ptr<State> last = take_state_prepared_for(*state);
    forget_unsuited_memory(state->fabric);

    Succession succession({state->fabric, state->lids, settings_.lanes,
                           memory_ ? &*memory_ : nullptr, last ? &*last->readiness : nullptr,
                           state->verifier, settings_, log_, state->timings});
    const bool other_engine = memory_ && (memory_->engine_asked != to_string(settings_.engine) ||
                                          memory_->lanes_asked != settings_.lanes);
    if (other_engine)
        log_(Severity::Warning,
             "routing afresh, as the earlier tables were made for another engine or number of "
             "lanes");
    state->unicast = renewal == Renewal::Afresh && memory_ && !other_engine
                         ? succession.rebalance(methods_.unicast)
                         : succession.choose(methods_.unicast, !memory_ || other_engine);
    state->is_planned_ahead = state->unicast->routing.plan.has_value();
    state->lanes_asked = settings_.lanes;
    state->old_links = succession.old_links();
    state->recabled = succession.recabled();
    if (memory_) state->old_trees = memory_->trees;
    state_ = std::move(state);
}

/// A readiness refers to the rest of its state. Any other state is freed before the next is built.
std::unique_ptr<Subnet::State> Subnet::take_state_prepared_for(const State& next) {
    std::unique_ptr<State> last = std::move(state_);
    return last && last->readiness && last->readiness->meets(next.fabric, next.lids)
               ? std::move(last)
               : nullptr;
}

const UnicastMethod& Subnet::method() const {
    return *std::ranges::find(methods_.unicast, engine(), &UnicastMethod::engine);
}

void Subnet::advise_on_balance() {
    State& state = *state_;
    const bool is_new = state.is_first || !repaired();
    if (std::exchange(state.balance_judged, true)) return;
    // The strain is zero if the engine does not balance. Fresh tables that were planned for hosts
    // yet to come have theirs too.
    const double peak = unicast().strain.peak;
    if (peak == 0 || state.is_planned_ahead) return;
    const bool has_changed = state.recabled || state.unicast->rewrites.entries > 0;
    if (!is_new && !(has_changed && peak > fabric().host_count())) return;
    if (repaired() && advise_rebalance(methods_.unicast, state.task(), unicast(), state.is_first,
                                       settings_, log_))
        return;
    if (is_new) warn_if_far_above_bound(state.task(), peak, settings_, log_);
}

void Subnet::prepare_for_faults() {
    update_memory();
    State& state = *state_;
    if (state.readiness || !method().prepare) return;
    auto repair = method().prepare(state.task(), unicast(), *memory_);
    if (!repair) return;
    Precedent precedent(state.fabric, state.lids, unicast().tables, Workers(settings_.threads));
    state.readiness.emplace(Readiness{engine(), std::move(precedent), std::move(repair)});
}

void Subnet::forget_unsuited_memory(const Fabric& fabric) {
    if (!memory_ || 2 * switches_on_both(memory_->planned(), fabric) >= fabric.switch_count())
        return;
    log_(Severity::Warning,
         "routing afresh, as the earlier tables know fewer than half of the switches");
    memory_.reset();
}

void Subnet::update_memory() {
    if (!state_) return;
    State& state = *state_;
    if (!std::exchange(state.in_memory, true)) {
        UnicastRouting& routing = state.unicast->routing;
        Memory next{
            .engine_asked = std::string(to_string(settings_.engine)),
            .engine = std::string(to_string(state.unicast->engine)),
            .installed = chart_of(state.fabric, state.lids, routing.tables, routing.rank,
                                  routing.further_ranks),
            .plan = std::exchange(routing.plan, std::nullopt),
            .planned_strain = routing.strain,
            .uses_lateral_links = routing.uses_lateral_links,
            .lanes_asked = state.lanes_asked,
            .lanes = record_of(state.fabric, routing.lanes),
            .grid = remember_grid(state.fabric, routing, memory_ ? memory_->grid : std::nullopt)};
        next.installed.descents = routing.descents;
        // Cables that the plan never knew have been given routes, which are the plan from now on.
        if (repaired() && !routing.embedding &&
            !Overlay(memory_->planned(), state.fabric).change().better()) {
            next.plan = std::move(memory_->plan).value_or(std::move(memory_->installed));
            next.planned_strain = memory_->planned_strain;
            add_missing_columns(*next.plan, next.installed);
            if (next.plan == next.installed) next.plan.reset();
        }
        memory_ = std::move(next);
    }
    memory_->trees = state.forest ? state.forest->remember() : state.old_trees;
}

const Memory& Subnet::memory() {
    update_memory();
    return memory_.value();
}

std::optional<Transition> Subnet::transition() const {
    if (!state_->unicast->mix) return std::nullopt;
    Transition transition{repaired(), state_->unicast->rewrites, 0, state_->unicast->safety,
                          state_->unicast->levels_changed};
    Mix mix = *state_->unicast->mix;
    if (state_->forest) {
        std::map<Lid, std::pair<MulticastTree, MulticastTree>> versions;
        for (const auto& [lid, old] : state_->old_trees)
            versions[lid].first = tree_on(fabric(), old.installed);
        for (const auto& [lid, planted] : state_->forest->planted())
            versions[lid].second = planted.tree;
        for (const auto& [lid, trees] : versions) {
            const auto planted = state_->forest->planted().find(lid);
            mix.add_tree(
                trees.first, trees.second,
                planted != state_->forest->planted().end() ? planted->second.service_level : 0);
            transition.masks += count_changed_masks(trees.first, trees.second);
        }
        transition.safety = mix.safety();
    }
    if (transition.safety == MixSafety::Unsafe) transition.loop = mix.describe_loop();
    return transition;
}

Forest& Subnet::forest() {
    State& state = *state_;
    if (!state.forest) {
        state.forest.emplace(Forest::Ground{state.fabric, unicast(), state.old_links,
                                            state.unicast->mix, state.recabled, state.verifier,
                                            settings_, methods_.multicast, log_, state.timings},
                             state.old_trees);
    }
    return *state.forest;
}

const MulticastTree& Subnet::route_group(const Group& group) {
    const Charge charge(state_->timings);
    return forest().update(group);
}

bool Subnet::adopt_tree(const Group& group, MulticastTree tree) {
    return forest().adopt(group, std::move(tree));
}

void Subnet::drop_groups(const std::function<bool(Lid)>& is_gone) {
    std::vector<Lid> gone;
    for (const auto& [lid, planted] : forest().planted()) {
        if (is_gone(lid)) gone.push_back(lid);
    }
    for (const Lid lid : gone) forest().drop(lid);
}

bool Subnet::trees_need_judging() const {
    return state_->recabled && !state_->old_trees.empty() && !state_->trees_judged;
}

void Subnet::advise_on_trees(std::span<const Group> groups) {
    if (!trees_need_judging()) return;
    state_->trees_judged = true;
    compare_with_fresh_trees(forest(), multicast(), groups, settings_, log_);
}

std::vector<RoutedGroup> Subnet::route_groups(std::span<const Group> groups, TableLimit limit,
                                              std::span<const RoutedGroup> previous,
                                              Renewal renewal) {
    const Charge charge(state_->timings);
    if (renewal == Renewal::Afresh) forest().drop_all();
    try {
        std::vector<RoutedGroup> routed = plant_groups(forest(), groups, limit, previous);
        if (renewal == Renewal::Repair && trees_need_judging())
            advise_on_trees(group_of_each_tree(routed));
        return routed;
    } catch (const RoutingError& error) {
        if (previous.empty()) throw;
        log_(Severity::Warning,
             fmt::format("multicast LIDs are given out afresh, since {}", error.what()));
    }
    forest().drop_all();
    return plant_groups(forest(), groups, limit, {});
}

void Subnet::rebalance(std::span<const Group> groups) {
    const Charge charge(state_->timings);
    state_->trees_judged = true;
    forest().drop_all();
    std::vector<Forest::Planted> trees = forest().plan_together(groups);
    for (std::size_t index = 0; index < groups.size(); ++index)
        forest().plant(groups[index].lid, std::move(trees[index]), std::array{&groups[index]});
}

const Fabric& Subnet::fabric() const {
    return state_->fabric;
}

const LidMap& Subnet::lids() const {
    return state_->lids;
}

const UnicastRouting& Subnet::unicast() const {
    return state_->unicast->routing;
}

MulticastTables Subnet::multicast() const {
    MulticastTables tables;
    if (!state_->forest) return tables;
    for (const auto& [lid, planted] : state_->forest->planted()) {
        if (planted.proven) tables.emplace(lid, planted.tree);
    }
    return tables;
}

Engine Subnet::engine() const {
    return state_->unicast->engine;
}

const std::string& Subnet::reason() const {
    return state_->unicast->reason;
}

std::string Subnet::topology() const {
    return describe_topology(fabric(), memory_ ? &*memory_ : nullptr);
}

bool Subnet::repaired() const {
    return state_->unicast->repaired;
}

Timings Subnet::timings() const {
    return state_->timings;
}

}  // namespace ibweave
