#pragma once

#include "fabric/directed_routes.hpp"
#include "plan/epoch.hpp"
#include "plugin/direct_wire.hpp"

namespace ibweave {

/// An SMP for a switch of the epoch's fabric.
struct Errand {
    SwitchIndex to = no_index;
    BlockId id;
    std::optional<Block> content;        ///< Nothing for a Get.
    std::optional<DirectedRoute> route;  ///< Nothing leaves the choice to the messenger.
};

/// Gets SMPs to the switches between sweeps, round the cables that it has found dead. All members
/// need OpenSM's lock, and give it up while they wait.
class Messenger {
public:
    using Answers = std::vector<std::optional<Block>>;

    /// The references must outlive it. Throws Error if the SM's port is not in the sweep's fabric.
    Messenger(osm_opensm_t& opensm, DirectWire& wire, SwitchRecords& records,
              std::shared_ptr<const Sweep> sweep);

    const Sweep& sweep() const { return *sweep_; }
    EndpointIndex sm() const { return sm_; }

    /// Sends the errands in order, until all are confirmed or one fails.
    Answers send(std::span<const Errand> errands);
    bool deliver(std::span<const Errand> errands);

    /// Asks the switch that these links leave for their state. False unless it has answered.
    bool ask_about(std::span<const LinkIndex> links, const std::optional<DirectedRoute>& route);

    /// Nothing if the switch is cut off.
    std::optional<DirectedRoute> route_to(SwitchIndex at);
    bool is_whole(const DirectedRoute& route) const;

    /// Both ends of the cables that were found to carry no data.
    const std::set<LinkIndex>& dead_links() const { return dead_; }

    /// The switches at the far ends, which may be dead themselves. Routes avoid them if they can.
    const std::set<SwitchIndex>& suspects() const { return suspects_; }
    void acquit(SwitchIndex at);

    /// Why the last errand that failed did so.
    const std::string& failure() const { return failure_; }

private:
    enum class Care : std::uint8_t { Inquires, Waits };

    struct Posted {
        std::size_t index;
        DirectWire::Ticket ticket;
        DirectedRoute route;
        std::chrono::steady_clock::time_point time;
        bool is_looked_into = false;
    };

    Answers send(std::span<const Errand> errands, Care care);
    std::optional<Posted> post(const Errand& errand, std::size_t index);
    bool has_ended(Posted& smp, const Errand& errand, Care care, std::optional<Block>& answer);
    bool ask_about(std::span<const LinkIndex> links, const std::optional<DirectedRoute>& route,
                   Care care);
    bool is_cut(const DirectedRoute& route) const;
    void walk_along(const DirectedRoute& route);
    void note_failure(const Errand& errand, std::string_view what);

    osm_opensm_t& opensm_;
    DirectWire& wire_;
    SwitchRecords& records_;
    std::shared_ptr<const Sweep> sweep_;
    const Fabric& fabric_;
    EndpointIndex sm_;
    std::set<LinkIndex> dead_;
    std::set<LinkIndex> cut_;  ///< Those of them that carry no SMP either.
    std::set<SwitchIndex> suspects_;
    std::optional<DirectedRoutes> routes_;
    std::string failure_;
};

}  // namespace ibweave
