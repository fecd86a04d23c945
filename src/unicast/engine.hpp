#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "lids/host_slots.hpp"
#include "unicast/repair/prepared_repair.hpp"

namespace ibweave {

/// Ways to bring stored LFTs up to date, each computed when it is called.
struct Repairs {
    using Repair = std::function<UnicastRouting()>;

    /// These restore the balance too. They differ in which turns they permit, and the most
    /// promising is first. There are none if the cables between switches are as they were.
    std::vector<Repair> thorough;

    /// For when those leave the balance poor. They change more.
    std::vector<Repair> further;

    /// For when those cannot be reached without blanking entries. They keep the installed turns.
    std::vector<Repair> in_place;

    /// This changes only the entries that it must.
    Repair cautious;

    /// The same over all cables, for when a new one makes others count as lateral. It may be empty.
    Repair with_lateral_links;
};

struct Suitability {
    bool suits = true;
    std::string reason;  ///< For the log. Empty if it goes without saying.
};

/// The LIDs that a routing scheme prescribes.
struct LidLayout {
    HostSlots slots;
    unsigned lmc = 0;
    unsigned least_lmc = 0;  ///< Enough if the parts that seem to be missing never come.
};

/// A way to compute LFTs. An engine has no state, and only proposes: the chain verifies each
/// result, and goes on to the next engine if one fails. Only route() has to be written.
class Engine {
public:
    struct Traits {
        std::string_view name;
        std::string_view fallback = "plain";  ///< Stands in if this one fails. Empty for none.
        bool routes_any_fabric = true;
        bool follows_site_lists = false;
        bool follows_jobs = false;  ///< Its routes may be moved for jobs and storage.
        bool has_fixed_routes =
            false;  ///< They follow from the cabling, so no other engine can keep them.
        bool needs_lid_offsets = false;  ///< Traffic spreads only if sources use path selection.
    };

    explicit Engine(const Traits& traits) : traits_(traits) {}
    Engine(const Engine&) = delete;
    Engine& operator=(const Engine&) = delete;
    virtual ~Engine() = default;

    const Traits& traits() const { return traits_; }
    std::string_view name() const { return traits_.name; }
    bool has_made(const UnicastState& state) const { return state.engine == name(); }

    /// Routes afresh. Throws RoutingError if the engine does not suit the fabric.
    virtual UnicastRouting route(const Request& request) const = 0;

    /// Whether `auto` should choose this engine. The state is null in a fresh routing.
    virtual Suitability suitability(const Request& /*request*/,
                                    const UnicastState* /*state*/) const {
        return {false};
    }

    /// Nothing if the state is of no use to the engine, which then routes afresh. The arguments
    /// outlive the result.
    virtual std::optional<Repairs> repairs(const Request& /*request*/,
                                           const UnicastState& /*state*/) const {
        return std::nullopt;
    }

    /// Work on the next repair of the engine's own routing, which the state has installed, or null.
    /// The arguments outlive the result.
    virtual std::unique_ptr<PreparedRepair> prepare_repair(const Request& /*request*/,
                                                           const UnicastRouting& /*routing*/,
                                                           const UnicastState& /*state*/) const {
        return nullptr;
    }

    /// Nothing if any LIDs will do. Throws RoutingError as route() would.
    virtual std::optional<LidLayout> lid_layout(const Fabric& /*fabric*/) const {
        return std::nullopt;
    }

private:
    Traits traits_;
};

}  // namespace ibweave
