#include "subnet/transition.hpp"

#include <fmt/format.h>

namespace ibweave {

std::string describe_rewrites(const Transition& transition) {
    const Rewrites& rewrites = transition.rewrites;
    std::string text = fmt::format("{}: {} entries change in {} blocks",
                                   transition.repaired ? "repaired" : "routed afresh",
                                   rewrites.entries, rewrites.blocks);
    if (rewrites.forced > 0)
        text += fmt::format(", {} of which had lost their cable", rewrites.forced);
    if (transition.masks > 0) text += fmt::format("; {} multicast masks change", transition.masks);
    if (transition.levels > 0)
        text += fmt::format(
            "; {} pairs of switches get another service level, which running connections do not "
            "learn of",
            transition.levels);
    return text;
}

std::string describe_mix(const Transition& transition) {
    if (transition.safety == MixSafety::Unsafe)
        return "old and new tables could form a loop while they are written: " + transition.loop;
    return transition.safety == MixSafety::Safe
               ? "no mix of old and new tables can loop"
               : "no mix of old and new tables can loop with the packets that hosts send";
}

}  // namespace ibweave
