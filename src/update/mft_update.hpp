#pragma once

#include <functional>
#include <optional>
#include <set>

#include "tables/unicast_routing.hpp"
#include "update/stage.hpp"
#include "verify/dependencies.hpp"

namespace ibweave {

/// Takes the MFTs from the installed trees to those of one sweep, and through the joins after it.
class MftUpdate {
public:
    /// All of these must outlive the update.
    struct Context {
        const Fabric& fabric;
        const LidMap& lids;
        const UnicastRouting& unicast;
        const Workers& workers;
    };

    /// For a subnet with no earlier tables.
    explicit MftUpdate(const Context& context) : context_(context) {}

    /// `open_stage` is the one stage in which the LFTs change, with the installed trees, and must
    /// outlive the update. If it is null, no tree changes until finish().
    MftUpdate(const Context& context, TreesOnSls installed, const TransitionGraph* open_stage);

    /// The tree that may be written now: `wanted` if that is safe, and else the installed one.
    /// `wanted` must be proven beside the LFTs and all other trees on offer.
    const MulticastTree& offer(Lid lid, const MulticastTree& wanted, unsigned sl);

    /// The same for a caller that writes nothing itself: any change is left to finish().
    void postpone(Lid lid, TreeOnSl wanted);

    /// For a tree that the switches have lost behind this update's back.
    void note_as_cleared(Lid lid) { installed_.erase(lid); }

    /// For the trees of groups that were deleted after finish(), which are cleared already.
    void forget_unless(const std::function<bool(Lid)>& exists);

    /// Adds or removes a port for a member, in the installed tree and in a postponed one. That must
    /// be proven for both.
    void set_member(Lid lid, SwitchPort port, bool is_member);

    /// The installed trees are then all proven together, and one may grow with no further check.
    bool is_at_rest() const { return phase_ == Phase::Settled && !graph_ && postponed_.empty(); }

    bool has_postponed_trees() const { return !postponed_.empty(); }
    bool is_postponed(Lid lid) const { return postponed_.contains(lid); }
    const std::set<Lid>& not_offered() const { return not_offered_; }

    /// As they will be once the stages that were handed out are written.
    const TreesOnSls& installed() const { return installed_; }

    /// Puts a postponed tree into `stage`, if it closes no cycle in any of the `graphs`. It is then
    /// added to those.
    bool bring_forward(Lid lid, std::span<TransitionGraph> graphs, Stage& stage);

    struct Rest {
        Stage begun;  ///< What the offers have changed, and the trees that had none and are gone.
        std::vector<Stage> stages;
    };

    /// The stages for the postponed trees, to be written once the LFTs are all in place.
    Rest finish();

private:
    enum class Phase : std::uint8_t { WithLfts, Postponing, Settled };

    TransitionGraph& graph();
    bool admit(const MulticastTree& installed, const TreeOnSl& wanted);
    void write(Lid lid, TreeOnSl next, Stage& stage);
    Stage next_stage(bool may_cut);
    void close(Stage& stage);

    Context context_;
    Phase phase_ = Phase::Settled;
    TreesOnSls installed_;
    TreesOnSls postponed_;
    std::set<Lid> not_offered_;
    Stage begun_;
    const TransitionGraph* lft_stage_ = nullptr;

    // Those of the open stage. They are made when first needed.
    std::optional<TransitionGraph> graph_;
    std::optional<Dependencies> dependencies_;
};

}  // namespace ibweave
