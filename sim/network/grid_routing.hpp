#pragma once

#include "network/routing.hpp"
#include "tables/mfts.hpp"
#include "topology/recognise/grid_lines.hpp"
#include "verify/turn_set.hpp"

#include <vector>

namespace ibweave {

/// Schemes for a whole torus or mesh that real switches cannot run.
class GridRouting : public Routing {
public:
    enum class Scheme : std::uint8_t {
        PacketCopy,      ///< Dimension order. A multicast packet lists its destinations.
        Adaptive,        ///< Partially adaptive and minimal; unicast only.
        Directed,        ///< Dimension order, and round each ring the way that the header asks.
        AdaptiveEscape,  ///< Two escape VLs, and a third along either of the next two axes.
        OrderedEscape,   ///< The same three VLs, all in dimension order.
    };

    /// `fabric` must outlive it. Throws RoutingError unless `embedding` is whole.
    GridRouting(const Fabric& fabric, Embedding embedding, Scheme scheme,
                std::vector<Group> groups = {});
    GridRouting(const GridRouting&) = delete;
    GridRouting& operator=(const GridRouting&) = delete;

    static constexpr Vl adaptive_vl{2};

    unsigned vls() const override { return offers_choices() ? 3 : 2; }
    bool offers_choices() const override { return scheme_ >= Scheme::AdaptiveEscape; }
    Header address(EndpointIndex source, EndpointIndex destination) const override;
    Header address_group(EndpointIndex source, std::size_t group) const override;
    void route(const Header& header, const Position& position,
               std::vector<Exit>& exits) const override;

    struct Move {
        LinkIndex link;
        Vl vl;
    };

    /// All that the scheme permits. The credits in `position` are not looked at.
    std::vector<Move> moves(const Position& position, EndpointIndex destination,
                            Direction direction = Direction::Shortest) const;

    /// Whether the moves of all packets between switches close no cycle of VLs, or with escape VLs
    /// no cycle of those.
    bool is_deadlock_free() const;

private:
    /// Where a target lies on one axis.
    struct Bearing {
        bool differs;
        bool wraps;  ///< The way takes the link between the last switch and the first.
        bool forward;
    };

    Bearing bearing(SwitchIndex at, SwitchIndex target, std::size_t axis,
                    Direction direction = Direction::Shortest) const;
    LinkIndex link_along(SwitchIndex at, std::size_t axis, bool forward) const;
    Move in_dimension_order(const Position& position, SwitchIndex target,
                            Direction direction) const;
    void add_turns(SwitchIndex target, Direction direction, TurnSet& turns) const;
    std::vector<Move> with_escape(const Position& position, SwitchIndex target) const;
    std::vector<Move> adaptively(SwitchIndex at, SwitchIndex target) const;

    const Fabric& fabric_;
    SwitchGraph graph_;
    Embedding embedding_;
    GridLines lines_;
    Scheme scheme_;
    std::vector<Group> groups_;
};

}  // namespace ibweave
