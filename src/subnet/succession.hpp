#pragma once

#include <optional>

#include "subnet/methods.hpp"
#include "subnet/proof.hpp"
#include "verify/mix.hpp"
#include "verify/rewrites.hpp"
#include "verify/verifier.hpp"

namespace ibweave {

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
};

/// What is worked out between sweeps, so that lost cables are soon routed around.
struct Readiness {
    Engine engine;
    Precedent precedent;
    std::unique_ptr<PreparedRepair> repair;
};

/// One sweep's search for unicast tables. All that it is given must outlive it.
class Succession {
public:
    struct Ground {
        const Fabric& fabric;
        const LidMap& lids;
        unsigned lanes;
        const Memory* memory;  ///< Null if no earlier tables are known.
        Readiness* readiness;  ///< For the tables in `memory`, or null. It is used up.
        Verifier& verifier;
        const Settings& settings;
        const Log& log;
        Timings& timings;
    };

    explicit Succession(const Ground& ground);

    /// Tries each method in turn, by repair before a fresh routing unless `afresh`. The verifier is
    /// left with the winner's turns. Throws RoutingError if there is none.
    Successor choose(std::span<const UnicastMethod> methods, bool afresh);

    /// By link: whether the last tables had that cable too.
    std::vector<bool> old_links() const;
    bool recabled() const { return installed_ && installed_->change().any(); }

private:
    Task task() const { return {ground_.fabric, ground_.lids, ground_.lanes}; }
    std::optional<UnicastRouting> build_soundly(
        const std::string& name, const UnicastMethod& method, const Repairs::Repair& build,
        const std::function<Faults(const UnicastRouting&)>& find_faults) const;
    std::optional<Successor> prove(const std::string& name, const UnicastMethod& method,
                                   const Repairs::Repair& build);
    void compare_with_installed(Successor& successor);
    void count_changed_levels(Successor& successor) const;
    void judge_mix(Successor& successor) const;
    std::optional<Successor> repair_as_prepared(const UnicastMethod& method);
    std::optional<Successor> repair_from_memory(const UnicastMethod& method);
    std::optional<Successor> route_afresh(const UnicastMethod& method);
    std::optional<Successor> repair(const UnicastMethod& method);
    void advise_on_balance(const UnicastMethod& method, Strain strain);
    void warn_of_takeover(const Successor& successor) const;
    Faults check(const UnicastRouting& routing, const Revision* revision = nullptr);

    Ground ground_;
    std::optional<Overlay> installed_;
    std::optional<UnicastTables> before_;  ///< Made when first needed.
    Lanes lanes_before_;
    unsigned checks_ = 0;
};

}  // namespace ibweave
