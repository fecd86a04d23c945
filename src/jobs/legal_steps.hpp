#pragma once

#include <memory>

#include "tables/unicast_routing.hpp"
#include "topology/updown/up_down_paths.hpp"
#include "unicast/request.hpp"

namespace ibweave {

/// The links among which an entry can be changed with no harm to safety. Under up*/down* on one VL
/// they are the allowed steps. Elsewhere they are the cables in parallel with the engine's choice.
/// Each leads one step nearer, so any mix of them delivers.
class LegalSteps {
public:
    /// The first two must outlive it. `paths` may be those of an earlier one for the same routing.
    LegalSteps(const Request& request, const UnicastRouting& routing,
               std::shared_ptr<const UpDownPaths> paths);

    const std::shared_ptr<const UpDownPaths>& paths() const { return paths_; }

    /// Starts on the routes to one LID.
    void aim_at(Lid lid);

    SwitchIndex target() const { return target_; }

    /// They are listed when they are first asked for.
    std::span<const LinkIndex> from(SwitchIndex at) {
        const std::uint32_t list = known_ != nullptr ? known_[at] : no_index;
        return list != no_index ? lists_[list] : list_steps(at);
    }

    bool allows(SwitchIndex at, Port port) const;

    struct Step {
        SwitchIndex at;
        Port port;
        LinkIndex link;
    };

    /// Lists the route from `at` under other tables. False, and no step, unless all are legal.
    bool follow(SwitchIndex at, const Lfts& lfts, std::vector<Step>& route) const;

private:
    bool leads_on(SwitchIndex at, SwitchIndex next) const;
    std::span<const LinkIndex> list_steps(SwitchIndex at);

    const Request& request_;
    const Lfts& lfts_;
    const SwitchGraph& graph_;
    std::shared_ptr<const UpDownPaths> paths_;  ///< Null unless the routes are up*/down*.
    std::vector<SwitchIndex> peers_;            ///< By link; no_index unless it is in the graph.

    SwitchIndex target_ = no_index;
    Lid lid_ = no_lid;

    // A switch has the same steps for most targets, so a list is shared with its last one.
    std::vector<std::vector<LinkIndex>> lists_;
    std::vector<std::uint32_t> last_list_;               ///< By switch.
    std::vector<std::vector<std::uint32_t>> by_target_;  ///< And by switch: its list, or no_index.
    std::uint32_t* known_ = nullptr;                     ///< Those of the target.
    std::vector<LinkIndex> found_;
};

}  // namespace ibweave
