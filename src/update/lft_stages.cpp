// From the installed LFTs to the wanted ones, in stages.
//
// Idea. Each stage takes all the entries that it safely can. If the installed and the wanted turns
// close no cycle together, that always ends without a loss. For number the channels so that all
// those turns rise. Of the entries that are to move to a higher channel, the one that moves highest
// can do so at once. If there is none, the entry with the lowest channel can.
//
// Otherwise some installed turns conflict with the wanted ones. The stages then move routes off
// those turns, by their wanted ports or by detours. When none is left that can move, one stage
// blanks the entries that still conflict, and the first case holds from there on.
//
// Links that are not Active, and other SL-to-VL tables, split the stages in two. Those before
// OpenSM's own writes only mend routes that are broken, or blank what must not meet those writes.
//
// A sick switch keeps what it holds, and the proof counts its unconfirmed entries in. What leads
// into a table that is not known is removed first.
//
// Invariant. Each stage is proven by the verifier, which knows nothing of how it was chosen.
//
// Cost. For each stage, two of the verifier's passes, and a few steps for each entry of the LIDs
// that are not done.

#include "update/lft_stages.hpp"

#include <algorithm>
#include <stdexcept>

#include "update/route_moves.hpp"
#include "update/sealing.hpp"
#include "update/transition.hpp"

namespace ibweave {

namespace {

/// Stages that work around conflicts gain less and less, and routes that are broken wait for them.
/// So they are limited in number, and beyond the first few in the entries that they look at.
constexpr unsigned most_stages_with_conflicts = 24;
constexpr unsigned stages_at_any_cost = 3;
constexpr std::uint64_t most_entries_with_conflicts = 12'000'000;

constexpr std::uint64_t most_blanks_to_blame_on_trees = 10'000;

/// What stays, if installed trees and installed routes conflict with the wanted routes together.
enum class Precedence : std::uint8_t {
    Trees,
    Routes,
    Neither  ///< Every entry that changes is blanked first, which needs no search.
};

class LftStagePlanner {
public:
    LftStagePlanner(const TableChange& change, Precedence precedence)
        : change_(change),
          precedence_(precedence),
          fabric_(change.fabric),
          all_links_(fabric_.link_count(), true),
          blank_(fabric_.switch_count(), no_port),
          frozen_lfts_(switches_unless(&SickSwitch::takes_lfts, change.sick, fabric_)),
          frozen_mfts_(switches_unless(&SickSwitch::takes_mfts, change.sick, fabric_)),
          active_(&change.active),
          vls_{&change.installed_vls, &change.wanted_vls},
          now_(change.installed.up_to(
              std::max(change.installed.highest_lid(), change.wanted.highest_lid()))),
          next_(now_),
          trees_(change.trees),
          goal_(fabric_) {}

    std::vector<Stage> run() && {
        for (Lid lid{1}; lid <= now_.highest_lid(); lid = lid + 1) pending_.push_back(lid);
        const bool has_new_links = forget_entries_for_inactive_links();
        seal();
        const bool needs_other_vls = make_way();
        if (has_new_links && !needs_other_vls) {
            while (move_routes(RouteMoves::Scope::BrokenLids)) {
            }
        }
        if (has_new_links || needs_other_vls) await_activation();
        while (!pending_.empty()) {
            if (!move_routes(RouteMoves::Scope::AllLids)) blank_as_last_resort();
        }
        return std::move(stages_);
    }

private:
    std::span<const Port> wanted(Lid lid) const { return change_.wanted.column_or(lid, blank_); }
    bool is_done(Lid lid) const { return are_equal(now_.column(lid), wanted(lid)); }
    TurnTracer tracer() const { return {fabric_, change_.lids, vls_}; }

    TransitionGraph graph_of(const Lfts& before, const Lfts& after,
                             const std::vector<bool>& active) const {
        TransitionGraph graph(fabric_, active, *vls_[0], *vls_[1]);
        graph.add_unicast(change_.lids, before, after, change_.workers, change_.sick);
        return graph;
    }

    TransitionGraph with_trees(TransitionGraph graph) const {
        for (const auto& [lid, old] : trees_) graph.add_tree(old.tree, {}, old.sl);
        return graph;
    }

    TurnSet turns_in_use() const {
        return with_trees(graph_of(now_, now_, all_links_)).turns_of_hosts();
    }

    /// A switch that returns may hold anything, so the first stage replaces all such entries.
    bool forget_entries_for_inactive_links() {
        bool found = false;
        for (const Link& link : fabric_.links()) {
            if (!link.leads_to_switch() || (*active_)[fabric_.link_index(link.owner, link.port)])
                continue;
            found = true;
            for (const Lid lid : pending_) {
                if (now_.entry(link.owner, lid) == link.port && !frozen_lfts_[link.owner])
                    now_.column(lid)[link.owner] = next_.column(lid)[link.owner] = no_port;
            }
        }
        return found;
    }

    void seal() {
        for (const EntryChange& entry : entries_into_the_unknown(
                 fabric_, change_.sick, change_.are_trees_fixed, now_, change_.wanted))
            blank(entry.at, entry.lid);
        if (precedence_ == Precedence::Neither) blank_all_that_change();
        if (change_.are_trees_fixed) return;
        for (auto& [lid, old] : trees_) old.tree = sealed(fabric_, change_.sick, old.tree);
    }

    /// Removes what no order of writes can get past, and sets the goal. True if the wanted LFTs are
    /// safe only on their own VLs, so that none can be written before the SL-to-VL tables are.
    bool make_way() {
        const VlVersions both = vls_;
        TransitionGraph target = graph_of(change_.wanted, change_.wanted, all_links_);
        const bool needs_other_vls = target.safety() == TransitionSafety::Unsafe;
        if (needs_other_vls) {
            vls_ = {both[1], both[1]};
            target = graph_of(change_.wanted, change_.wanted, all_links_);
        }
        cut_trees(fabric_, turns_before_trees(target), target, frozen_mfts_, trees_);
        const VlVersions later = std::exchange(vls_, both);
        break_installed_loops();
        vls_ = later;
        goal_ = with_trees(target).turns_of_hosts();
        std::erase_if(pending_, [&](Lid lid) {
            return is_done(lid) &&
                   (has_begun_ || are_equal(change_.installed.column_or(lid, blank_), wanted(lid)));
        });
        return needs_other_vls;
    }

    ChannelOrder turns_before_trees(const TransitionGraph& target) const {
        if (precedence_ != Precedence::Routes) return {fabric_, target.turns_of_hosts()};
        TurnTracer turns = tracer();
        return {fabric_,
                tolerate_turns(fabric_, target.turns_of_hosts(), now_, pending_, turns).turns()};
    }

    /// Another engine's tables may have some, and so may ours on other VLs than their own.
    void break_installed_loops() {
        if (has_cycle(fabric_, turns_in_use())) {
            const TransitionGraph empty(fabric_, all_links_, *vls_[0], *vls_[1]);
            cut_trees(fabric_, {fabric_, empty.turns_of_hosts()}, empty, frozen_mfts_, trees_);
            goal_ = with_trees(empty).turns_of_hosts();
            blank_conflicts();
        }
        if (!changed_trees().empty() || blanked_ > 0) end_stage(Kind::Removes);
    }

    void await_activation() {
        if (!has_begun_) end_stage(Kind::Removes);
        active_ = &all_links_;
        is_after_activation_ = true;
    }

    bool move_routes(RouteMoves::Scope scope) {
        TurnSet in_use = turns_in_use();
        TurnSet together = in_use;
        together.insert_all(goal_);
        const bool has_conflicts = has_cycle(fabric_, together);
        if (has_conflicts && !affords_a_stage_with_conflicts()) return false;
        TurnTracer turns = tracer();
        RouteMoves::Limits limits =
            has_conflicts
                ? RouteMoves::Limits{tolerate_turns(fabric_, goal_, now_, pending_, turns),
                                     ChannelOrder(fabric_, std::move(in_use))}
                : RouteMoves::Limits{ChannelOrder(fabric_, std::move(together))};
        RouteMoves moves(fabric_, change_.sick, std::move(limits), std::move(turns),
                         Delivery(fabric_, change_.lids, *active_));
        bool moved = false;
        for (const Lid lid : pending_)
            moved |= moves.move(lid, now_.column(lid), next_.column(lid), wanted(lid), scope);
        if (moved) end_stage(Kind::Moves);
        return moved;
    }

    bool affords_a_stage_with_conflicts() {
        entries_with_conflicts_ += pending_.size() * fabric_.switch_count();
        return ++stages_with_conflicts_ <= (entries_with_conflicts_ <= most_entries_with_conflicts
                                                ? most_stages_with_conflicts
                                                : stages_at_any_cost);
    }

    void blank_as_last_resort() {
        blank_conflicts();
        if (blanked_ == 0) blank_all_that_change();
        if (blanked_ == 0) throw std::logic_error("no stage leads on to the wanted tables");
        end_stage(Kind::Removes);
    }

    void blank_all_that_change() {
        for (const Lid lid : pending_)
            for_each_difference(now_.column(lid), wanted(lid),
                                [&](SwitchIndex at) { blank(at, lid); });
    }

    /// One entry of the second switch may end the conflicts of several neighbours.
    void blank_conflicts() {
        TurnTracer turns = tracer();
        const ChannelOrder tolerated = tolerate_turns(fabric_, goal_, now_, pending_, turns);
        for (const Lid lid : pending_) {
            const Columns columns{lid, now_.column(lid), now_.column(lid)};
            for (const auto [first, second] :
                 find_conflicts(fabric_, tolerated.turns(), columns, turns)) {
                if (next_.entry(first, lid) != no_port)
                    blank(columns.before[second] != wanted(lid)[second] ? second : first, lid);
            }
        }
    }

    void blank(SwitchIndex at, Lid lid) {
        if (!frozen_lfts_[at] && std::exchange(next_.column(lid)[at], no_port) != no_port)
            ++blanked_;
    }

    Mfts changed_trees() const {
        Mfts changed;
        if (change_.are_trees_fixed) return changed;
        for (const auto& [lid, old] : trees_) {
            if (!has_begun_ && old.tree != change_.trees.at(lid).tree) changed[lid] = old.tree;
        }
        return changed;
    }

    enum class Kind : std::uint8_t { Moves, Removes };

    /// A stage that only removes adds no turn, and is judged by what it leaves.
    void end_stage(Kind kind) {
        const Lfts& written = has_begun_ ? now_ : change_.installed;
        Stage stage{.trees = changed_trees()};
        for (const Lid lid : pending_) {
            const std::span<const Port> was = written.column_or(lid, blank_);
            const std::span<const Port> is = next_.column(lid);
            for_each_difference(was, is, [&](SwitchIndex at) {
                stage.entries.push_back({at, lid, was[at], is[at]});
            });
        }
        if (!stage.entries.empty() || !stage.trees.empty()) {
            stage.figures = count(stage);
            TransitionGraph graph = prove(kind == Kind::Removes ? next_ : written, stage.figures);
            if (kind == Kind::Moves && graph.turns_of_hosts().vls() == 1)
                stage.graph = std::make_shared<const TransitionGraph>(std::move(graph));
            stages_.push_back(std::move(stage));
        }
        for (const Lid lid : pending_)
            std::ranges::copy(next_.column(lid), now_.column(lid).begin());
        std::erase_if(pending_, [&](Lid lid) { return is_done(lid); });
        has_begun_ = true;
        blanked_ = 0;
    }

    /// A tree's branch over a link that is not Active carries nothing yet, like a route.
    TransitionGraph prove(const Lfts& before, StageFigures& figures) const {
        TransitionGraph graph = graph_of(before, next_, *active_);
        for (const auto& [lid, old] : trees_) {
            MulticastTree carrying = old.tree;
            std::erase_if(carrying, [&](SwitchPort output) {
                return !(*active_)[fabric_.link_index(output.owner, output.port)];
            });
            graph.add_tree(carrying, {}, old.sl);
        }
        figures.safety = graph.safety();
        if (figures.safety == TransitionSafety::Unsafe)
            throw std::logic_error("a stage could close the loop " + graph.describe_loop());
        return graph;
    }

    StageFigures count(const Stage& stage) const {
        const Rewrites rewrites = count_rewrites(fabric_, stage.entries);
        StageFigures figures{.entries = rewrites.entries,
                             .blocks = rewrites.blocks,
                             .trees_cut = stage.trees.size(),
                             .after_activation = is_after_activation_};
        figures.blanked = std::ranges::count_if(stage.entries, [&](const EntryChange& entry) {
            return entry.is == no_port && now_.entry(entry.at, entry.lid) != no_port &&
                   wanted(entry.lid)[entry.at] != no_port;
        });
        for (const auto& [lid, tree] : stage.trees)
            figures.masks += count_changed_masks(change_.trees.at(lid).tree, tree);
        return figures;
    }

    const TableChange& change_;
    Precedence precedence_;
    const Fabric& fabric_;
    std::vector<bool> all_links_;
    std::vector<Port> blank_;
    std::vector<bool> frozen_lfts_;
    std::vector<bool> frozen_mfts_;
    const std::vector<bool>* active_;
    VlVersions vls_;
    Lfts now_;   ///< After the stages so far.
    Lfts next_;  ///< After the stage that is being planned.
    TreesOnSls trees_;
    TurnSet goal_;              ///< The turns of the wanted LFTs and of the trees.
    std::vector<Lid> pending_;  ///< Those whose entries may still have to change.
    std::vector<Stage> stages_;
    std::uint64_t blanked_ = 0;
    unsigned stages_with_conflicts_ = 0;
    std::uint64_t entries_with_conflicts_ = 0;
    bool has_begun_ = false;
    bool is_after_activation_ = false;
};

std::vector<Stage> stages_that_blank_least(const TableChange& change) {
    const auto blanked = [](const std::vector<Stage>& stages) {
        return total_of(figures_of(stages)).blanked;
    };
    std::vector<Stage> stages = LftStagePlanner(change, Precedence::Trees).run();
    if (change.trees.empty() || change.are_trees_fixed || blanked(stages) == 0 ||
        blanked(stages) > most_blanks_to_blame_on_trees)
        return stages;
    std::vector<Stage> other = LftStagePlanner(change, Precedence::Routes).run();
    return blanked(other) < blanked(stages) ? std::move(other) : std::move(stages);
}

}  // namespace

std::vector<Stage> plan_lft_stages(const TableChange& change) {
    try {
        return stages_that_blank_least(change);
    } catch (const std::logic_error&) {
        // The search follows only the confirmed entries of a sick switch, and may need its help.
        if (change.sick.empty()) throw;
        return LftStagePlanner(change, Precedence::Neither).run();
    }
}

}  // namespace ibweave
