#pragma once

#include <optional>

#include "support/lazy.hpp"
#include "tables/routing_state.hpp"
#include "update/lft_stages.hpp"
#include "update/transition.hpp"

namespace ibweave {

/// The way from the installed tables to new LFTs. The installed multicast trees stay meanwhile.
struct Update {
    Transition transition;  ///< Its stages are left open.
    TransitionGraph graph;  ///< With all entries written at once.

    /// A change that is made at once has one stage, which does not list its entries, or none if no
    /// entry changes.
    std::vector<Stage> stages;
    bool is_at_once = true;
    bool is_planned = false;        ///< Until then, the two members above are not set.
    bool has_quick_stages = false;  ///< They took no search.
};

/// The tables in the switches: those that were read, or else those of the state. One of the two
/// may be null. All that it is given must outlive it.
class InstalledTables {
public:
    /// `view` is of the state's tables in the switches, if that is at hand.
    InstalledTables(const Fabric& fabric, const UnicastState* state, const StoredTrees& trees,
                    const ReadTables* read, std::optional<SnapshotView> view = {});

    bool were_read() const { return read_ != nullptr; }
    bool has_inactive_links() const { return has_inactive_links_; }
    const TreesOnSls& trees() const { return trees_; }
    const Lfts& lfts(const Workers& workers) const;

    /// The state was made from these, so they need not be put together from it again.
    void note_origin(const Lfts& lfts) const {
        lfts_.get([&] { return lfts.overlay(); });
    }

    /// With a `revision`, only the entries in it are looked at. It must not be given if LFTs were
    /// read. A repair whose stages follow from the revision comes back planned.
    Update update_to(const LidMap& lids, const UnicastRouting& routing, const Revision* revision,
                     const Workers& workers) const;

    /// What decides on a change that is free of loops in one stage, but could drop packets there.
    enum class Need : std::uint8_t { Speed, Delivery };

    /// Gives the update its stages, which can take far longer than the routing.
    void plan(Update& update, const LidMap& lids, const UnicastRouting& routing, Need need,
              const Workers& workers, const StagePlanner& plan_stages) const;

private:
    const std::vector<bool>& active_links() const;
    std::span<const SickSwitch> sick() const;
    bool must_seal(const UnicastRouting& routing, const Workers& workers) const;
    void find_trees(const StoredTrees& stored);
    VlAssignment vls_beside(const VlAssignment& wanted) const;
    bool is_safe_once_active(const LidMap& lids, const UnicastRouting& routing,
                             const Workers& workers) const;
    std::uint64_t count_changed_sls(const VlAssignment& vls) const;

    const Fabric& fabric_;
    const ReadTables* read_;
    std::optional<SnapshotView> view_;
    VlAssignment vls_;
    TreesOnSls trees_;
    bool has_inactive_links_ = false;
    Lazy<Lfts> lfts_;
};

/// The whole transition, in which the multicast trees change too. Its stages are left open.
Transition transition_with_trees(const Fabric& fabric, const Update& update,
                                 const StoredTrees& before, const StoredTrees& after);

}  // namespace ibweave
