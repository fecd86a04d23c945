#include "update/transition.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <array>

namespace ibweave {

namespace {

/// LIDs must come in order.
class RewriteCounter {
public:
    explicit RewriteCounter(const Fabric& fabric)
        : fabric_(fabric), last_block_(fabric.switch_count(), no_index) {}

    void count(SwitchIndex at, Lid lid, Port was, Port is) {
        if (was == is) return;
        const unsigned block = number(lid) / lft_block_size;
        ++rewrites.entries;
        if (std::exchange(last_block_[at], block) != block) ++rewrites.blocks;
        if (was == no_port || is == no_port) return;
        ++rewrites.rerouted;
        const Link& link = fabric_.link_at(at, was);
        if (!link.is_cabled()) ++rewrites.forced;
    }

    Rewrites rewrites;

private:
    const Fabric& fabric_;
    std::vector<unsigned> last_block_;  ///< By switch.
};

}  // namespace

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

std::vector<StageFigures> figures_of(std::span<const Stage> stages) {
    std::vector<StageFigures> figures(stages.size());
    std::ranges::transform(stages, figures.begin(), &Stage::figures);
    return figures;
}

StageFigures total_of(std::span<const StageFigures> stages) {
    StageFigures total;
    for (const StageFigures& stage : stages) {
        for (const auto count :
             {&StageFigures::entries, &StageFigures::blocks, &StageFigures::blanked,
              &StageFigures::masks, &StageFigures::trees_cut})
            total.*count += stage.*count;
        total.after_activation |= stage.after_activation;
        total.safety = std::max(total.safety, stage.safety);
    }
    return total;
}

std::string describe_stages(std::span<const StageFigures> stages) {
    const StageFigures total = total_of(stages);
    std::vector<std::uint64_t> blocks;
    for (const StageFigures& stage : stages) blocks.push_back(stage.blocks);
    std::string text = stages.size() <= 1 ? fmt::format("{} stage", stages.empty() ? "no" : "1")
                                          : fmt::format("{} stages of {} blocks", stages.size(),
                                                        fmt::join(blocks, "+"));
    text += total.blanked == 0 ? ", no entry blanked"
                               : fmt::format(", {} entries blanked", total.blanked);
    if (total.trees_cut > 0)
        text += fmt::format(", {} multicast trees cut for a moment", total.trees_cut);
    constexpr std::array verdicts{"; safe: no loop can form",
                                  "; safe for hosts: only packets that switches send could loop",
                                  "; unsafe: hosts' packets could loop"};
    return text + verdicts.at(number(total.safety));
}

Rewrites count_rewrites(const Fabric& fabric, const Lfts& before, const Lfts& after) {
    const std::vector<Port> nothing(fabric.switch_count(), no_port);
    RewriteCounter counter(fabric);
    for (Lid lid{1}; lid <= std::max(before.highest_lid(), after.highest_lid()); lid = lid + 1) {
        const std::span<const Port> was = before.column_or(lid, nothing);
        const std::span<const Port> is = after.column_or(lid, nothing);
        for_each_difference(was, is,
                            [&](SwitchIndex at) { counter.count(at, lid, was[at], is[at]); });
    }
    return counter.rewrites;
}

Rewrites count_rewrites(const Fabric& fabric, const Revision& revision, const Lfts& after) {
    RewriteCounter counter(fabric);
    for (const auto& [lid, switches, changed] : revision.lids) {
        for (const SwitchIndex at : std::span(switches).first(changed))
            counter.count(at, lid, revision.before.entry(at, lid), after.entry(at, lid));
    }
    return counter.rewrites;
}

Rewrites count_rewrites(const Fabric& fabric, std::span<const EntryChange> entries) {
    RewriteCounter counter(fabric);
    for (const auto& [at, lid, was, is] : entries) counter.count(at, lid, was, is);
    return counter.rewrites;
}

std::uint64_t count_changed_masks(const MulticastTree& before, const MulticastTree& after) {
    MulticastTree differing;
    std::ranges::set_symmetric_difference(before, after, std::back_inserter(differing));
    const auto on_one_switch = [](SwitchPort one, SwitchPort other) {
        return one.owner == other.owner;
    };
    return std::unique(differing.begin(), differing.end(), on_one_switch) - differing.begin();
}

}  // namespace ibweave
