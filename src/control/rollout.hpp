#pragma once

#include "plan/groups/tree_table.hpp"
#include "update/in_flight.hpp"

namespace ibweave {

/// A way to the switches. This one is for where there are none, and confirms whatever it is given.
class SwitchWriter {
public:
    virtual ~SwitchWriter() = default;

    // Each returns whether the switches have confirmed the writes, or are sure to be checked later.

    /// The sweep's LFTs, whose entries may arrive in any order.
    virtual bool write_at_once(bool /*has_changes*/) { return true; }
    virtual bool write(const Stage& /*stage*/) { return true; }
};

/// Whether the SM has made the sweep's new links Active, and written the SL-to-VL tables.
enum class NewLinks : std::uint8_t { Waiting, Active };

/// A proposal on its way to the switches, and in force there. Wherever it stops, they hold a proven
/// stage.
class Rollout {
public:
    /// `builders` must outlive it.
    Rollout(Proposal proposal, const std::vector<TreeBuilder>& builders, Log log);
    Rollout(const Rollout&) = delete;
    Rollout& operator=(const Rollout&) = delete;

    /// Writes the stages that are left, as far as the new links allow. If those are Active, it goes
    /// on to the trees that were postponed. False if a stage is not confirmed.
    bool advance(SwitchWriter& writer, NewLinks links);
    bool has_stages_left() const {
        return written_ < stages().size() || trees_.has_postponed_trees();
    }

    /// Before it advances: a change that is made at once becomes a stage like any other, which
    /// lists the entries that differ from the `installed` ones.
    void spell_out(const Lfts& installed);

    /// Members need not wait for the LFTs' stages, if their trees fit all that are left. Those
    /// trees become the next stage. The new links must be Active.
    void bring_trees_forward();

    /// As the tree table's, and also in the stages that are left.
    MulticastTree set_member(Lid lid, EndpointIndex member, bool is_member);
    bool has_trees_in_stages_left() const;

    bool has_begun() const { return written_ > 0; }
    std::span<const Stage> stages_left() const { return stages().subspan(written_); }

    // These three are about the time before the first of those stages.
    Lfts lfts_now() const;
    StageInPlace next_stage_in(const Lfts& now) const;
    bool is_losing_traffic(Lid sm = no_lid) const;

    /// False if the change is made at once.
    bool is_staged() const { return !stages().empty() && !update_->is_at_once; }
    bool changes_tables() const { return !update_ || !stages().empty(); }
    std::span<const Stage> stages() const;

    /// Nothing if no earlier tables were known.
    std::optional<Transition> transition() const;
    const std::optional<Update>& update() const { return update_; }

    const Sweep& sweep() const { return *sweep_; }
    TreeTable& trees() { return trees_; }
    const TreeTable& trees() const { return trees_; }
    double verify_seconds() const { return verify_seconds_ + trees_.verify_seconds(); }

    // What other threads can work from.
    const std::shared_ptr<const Sweep>& shared_sweep() const { return sweep_; }
    Epoch epoch() const { return {sweep_, nullptr, trees_.stored()}; }
    Review review() const;

private:
    bool write_stages(SwitchWriter& writer, NewLinks links);
    void add_stages_for_trees();

    std::shared_ptr<const Sweep> sweep_;
    std::optional<Update> update_;
    Occasion occasion_;
    double verify_seconds_;
    TreeTable trees_;
    bool is_due_at_once_;
    std::size_t written_ = 0;  ///< Stages.
};

}  // namespace ibweave
