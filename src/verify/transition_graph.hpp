#pragma once

#include "support/parallel.hpp"
#include "tables/lid_map.hpp"
#include "tables/read_tables.hpp"
#include "tables/vl_assignment.hpp"
#include "verify/revision.hpp"
#include "verify/turn_set.hpp"

namespace ibweave {

/// Whether packets could wait for each other in a circle while tables are written. Best first.
enum class TransitionSafety : std::uint8_t {
    Safe,
    SafeForHosts,  ///< Only with the help of packets that switches without hosts send themselves.
    Unsafe,
};

/// "safe", "safe_for_hosts" or "unsafe": the spelling in JSON.
std::string_view to_string(TransitionSafety safety);

/// The dependencies while each switch may hold either of two versions of each entry.
class TransitionGraph {
public:
    /// `active` says by link which cables carry data. `fabric` must outlive the graph.
    TransitionGraph(const Fabric& fabric, const std::vector<bool>& active, VlAssignment before = {},
                    VlAssignment after = {});

    /// Of LFTs that do not change, with all cables active.
    static TransitionGraph settled(const Fabric& fabric, const LidMap& lids, const Lfts& lfts,
                                   const VlAssignment& vls, const Workers& workers);

    /// `lids` go with `after`. The unconfirmed entries of the `sick` count as theirs in `after`,
    /// and one whose LFT is not known may send its neighbours any packet.
    void add_unicast(const LidMap& lids, const Lfts& before, const Lfts& after,
                     const Workers& workers, std::span<const SickSwitch> sick = {});
    /// The same from the changes alone, for a graph that is still empty. Hosts' packets also count
    /// beyond a lost cable, where some may still be. Neither LFTs differ from the baseline outside
    /// the revision.
    void add_revision(const Revision& revision, const Lfts& before, const Lfts& after);

    /// A tree's cables all count, active or not.
    void add_tree(const MulticastTree& before, const MulticastTree& after, unsigned sl = 0);
    std::vector<Turn> turns_of_tree(const MulticastTree& before, const MulticastTree& after,
                                    unsigned sl) const;

    TransitionSafety safety() const;
    const TurnSet& turns_of_hosts() const { return of_hosts_; }

    /// One circle of links that makes the transition unsafe, for a message. Empty if there is none.
    std::string describe_loop() const;

private:
    class Tracer;
    class RevisionTracer;

    /// no_index unless the port exists and has an active cable.
    LinkIndex active_link(SwitchIndex at, Port port) const;

    void add_on_one_vl(const Lfts& before, const Lfts& after, const std::vector<bool>& sources,
                       const Workers& workers);

    void forbid_turning_back();
    void insert(Turn turn, TurnSet& turns);

    const Fabric* fabric_;
    std::vector<bool> active_;
    VlAssignment vls_before_;
    VlAssignment vls_after_;
    std::vector<SwitchIndex> peer_;  ///< By link; no_index unless it is active.
    TurnSet of_hosts_;
    TurnSet of_others_;  ///< It may repeat some of those.

    // While all turns are a baseline's or were added one by one: those that do not lead down.
    std::shared_ptr<const ChannelHeights> heights_;
    std::vector<Turn> climbers_of_hosts_;
    std::vector<Turn> climbers_;
};

}  // namespace ibweave
