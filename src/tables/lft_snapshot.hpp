#pragma once

#include <map>
#include <tuple>

#include "fabric/descents.hpp"
#include "fabric/fabric.hpp"
#include "tables/lfts.hpp"
#include "tables/lid_map.hpp"

namespace ibweave {

/// Unicast tables and the cabling they were made for, in terms that hold in a later fabric too.
/// Routes belong to the switch port where they end, so a replaced adapter inherits them.
struct LftSnapshot {
    using Row = std::uint32_t;

    struct Cable {
        Port port{};
        Row peer = no_index;
        Port peer_port{};
        Rate rate;

        bool operator==(const Cable&) const = default;
    };
    struct Switch {
        Guid guid{};
        std::uint32_t rank = 0;
        std::vector<Cable> cables;  ///< To switches, in port order.
        std::vector<std::uint32_t> further_ranks;

        bool operator==(const Switch&) const = default;
    };
    struct Column {
        Lid lid = no_lid;
        std::vector<Port> entries;  ///< By row.

        bool operator==(const Column&) const = default;
    };
    /// The last switch, its port, and the offset among that port's LIDs.
    using Destination = std::tuple<Row, Port, unsigned>;

    std::vector<Switch> switches;  ///< By row.
    std::map<Destination, Column> columns;
    Descents descents = Descents::All;  ///< With the ranks, it says which entries are allowed.

    bool operator==(const LftSnapshot&) const = default;
};

LftSnapshot snapshot_of(const Fabric& fabric, const LidMap& lids, const Lfts& tables,
                        std::span<const std::uint32_t> rank,
                        std::span<const Ranks> further_ranks = {});

/// Adds the columns that only `source` has, for the switches that `snapshot` knows.
void add_missing_columns(LftSnapshot& snapshot, const LftSnapshot& source);

SwitchIndex switches_on_both(const LftSnapshot& snapshot, const Fabric& fabric);

/// How the cables between switches differ from a snapshot's.
struct CablingChange {
    bool added = false;
    bool removed = false;
    bool faster = false;
    bool slower = false;

    bool better() const { return added || faster; }
    bool any() const { return better() || removed || slower; }
};

/// A snapshot laid over a fabric. Both must outlive it.
class SnapshotView {
public:
    SnapshotView(const LftSnapshot& snapshot, const Fabric& fabric);

    /// From the view of the same fabric before it `lost` some links, all of which were known.
    SnapshotView(const SnapshotView& earlier, const Fabric& later, std::span<const LinkIndex> lost);

    /// no_index for a switch that is not in the snapshot.
    LftSnapshot::Row row_of(SwitchIndex at) const { return rows_[at]; }

    /// By switch: its stored rank, or no_index. Absent switches leave gaps.
    Ranks ranks(unsigned vl = 0) const;

    /// By link: whether the snapshot has the same cable there.
    const std::vector<bool>& known_links() const { return known_links_; }
    Descents descents() const { return snapshot_.descents; }
    CablingChange change() const { return change_; }

    /// Sets `column`, by switch, to the entries for one LID of `endpoint`, or else to no_port.
    void read(EndpointIndex endpoint, unsigned offset, std::span<Port> column) const;

    /// The stored entries under the LIDs that their ports have now, each ending at its port.
    Lfts lfts_for(const LidMap& lids, const Workers& workers) const;

    /// The stored entries under their own LIDs, whoever has those now.
    Lfts lfts(const Workers& workers = Workers(1)) const;

private:
    /// Switches from `first` on whose rows follow each other. Losing a switch only ends a run.
    struct Run {
        SwitchIndex first = 0;
        SwitchIndex size = 0;
    };

    void compare_cables();
    bool recognise(const Link& link, const LftSnapshot::Cable& cable);
    void copy(const LftSnapshot::Column& from, std::span<Port> to) const;

    const LftSnapshot& snapshot_;
    const Fabric& fabric_;
    std::vector<LftSnapshot::Row> rows_;
    std::vector<Run> runs_;
    std::vector<bool> known_links_;
    CablingChange change_;
};

}  // namespace ibweave
