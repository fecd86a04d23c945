#include "update/transition.hpp"

#include <fmt/format.h>

namespace ibweave {

std::string describe_rewrites(const Transition& transition) {
    const Rewrites& rewrites = transition.rewrites;
    std::string text = fmt::format("{}: {} entries change in {} blocks",
                                   transition.repaired ? "repaired" : "routed afresh",
                                   rewrites.entries, rewrites.blocks);
    if (rewrites.forced > 0)
        text += fmt::format(", {} of which had lost their cable", rewrites.forced);
    if (transition.masks > 0) text += fmt::format("; {} MFT entries change", transition.masks);
    if (transition.sls > 0)
        text += fmt::format(
            "; {} pairs of switches get another SL, which running connections do not "
            "learn of",
            transition.sls);
    return text;
}

std::string describe_safety(const Transition& transition) {
    if (transition.safety == TransitionSafety::Unsafe)
        return "old and new tables could form a loop while they are written: " + transition.loop;
    return transition.safety == TransitionSafety::Safe
               ? "the transition is safe: no loop can form while the tables are written"
               : "the transition is safe for hosts: only packets that switches send could loop";
}

}  // namespace ibweave
