#pragma once

#include <optional>

#include "metrics/quality.hpp"
#include "subnet/methods.hpp"
#include "subnet/proof.hpp"
#include "verify/mix.hpp"
#include "verify/rewrites.hpp"
#include "verify/verifier.hpp"

namespace ibweave {

struct Readiness;

/// Proven unicast tables, and what it takes to put them in the place of the last ones.
struct Successor {
    UnicastRouting routing;
    Engine engine{};
    std::string reason;  ///< Why that engine.
    bool repaired = false;

    // These are set only if the last tables are known.
    Rewrites rewrites;
    std::optional<Mix> mix;
    MixSafety safety = MixSafety::Safe;
    std::uint64_t levels_changed = 0;
    std::size_t trees_displaced = 0;  ///< Multicast trees whose home these ranks do not allow.
};

/// One sweep's search for unicast tables. All that it is given must outlive it.
class Succession {
public:
    struct Ground {
        const Fabric& fabric;
        const LidMap& lids;
        unsigned lanes;
        const Memory* memory;  ///< Null if no earlier tables are known.
        Readiness* readiness;  ///< Null unless it meets the fabric. It is used up.
        Verifier& verifier;
        const Settings& settings;
        const Log& log;
        Timings& timings;
    };

    explicit Succession(const Ground& ground);

    /// Tries each method in turn, by repair before a fresh routing unless `afresh`. The verifier is
    /// left with the winner's turns. Throws RoutingError if there is none.
    Successor choose(std::span<const UnicastMethod> methods, bool afresh);

    /// The same afresh, unless a repair of the last tables, which must be known, is better.
    Successor rebalance(std::span<const UnicastMethod> methods);

    /// By link: whether the last tables had that cable too.
    std::vector<bool> old_links() const;
    bool recabled() const { return installed_ && installed_->change().any(); }

private:
    Task task() const { return {ground_.fabric, ground_.lids, ground_.lanes}; }
    Workers workers() const { return Workers(ground_.settings.threads); }
    Successor first_sound(std::span<const UnicastMethod> methods, bool afresh);
    Successor adopt(Successor successor);
    Quality quality_of(const UnicastRouting& routing) const;
    bool is_lopsided(const Successor& successor) const;
    std::optional<Successor> route_afresh(const UnicastMethod& method);
    std::optional<Successor> repair(const UnicastMethod& method);
    std::optional<Successor> repair_from_memory(const UnicastMethod& method,
                                                std::optional<Successor> best);
    void keep_the_better(const UnicastMethod& method, std::span<const Repairs::Repair> repairs,
                         std::optional<Successor>& best);
    void use_new_cables(const UnicastMethod& method, std::span<const Repairs::Repair> repairs,
                        Successor& best);

    /// With a `basis`, only what differs from its precedent is looked at.
    std::optional<Successor> prove(const std::string& name, const UnicastMethod& method,
                                   const Repairs::Repair& build, const Readiness* basis = nullptr);
    Faults check(const UnicastRouting& routing, const std::optional<Revision>& revision = {});
    void compare_with_installed(Successor& successor, const std::optional<Revision>& revision);
    void count_changed_levels(Successor& successor) const;
    void warn_of_takeover(const Successor& successor) const;

    Ground ground_;
    std::optional<Overlay> installed_;
    std::optional<UnicastTables> before_;  ///< Made when first needed.
    Lanes lanes_before_;
    unsigned checks_ = 0;
};

}  // namespace ibweave
