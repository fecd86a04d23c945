// Repairs the further LIDs, one offset after another.
//
// Idea. An offset is repaired as the base LIDs were, with loads of its own and a ceiling just above
// their busiest link. The base LIDs move as if they were alone, so a further LID makes way where
// one has come onto its port. Diversity gives way if the offset is still too unbalanced.
//
// New hosts also send by the entries that their switches have for the others, which can overload a
// link whatever their own LIDs choose. So those choose again first, and then the others make room.
//
// Invariant. The base LIDs are not touched. Beside routes on an overloaded link, only the entries
// of a host and a switch at which one of that host's entries has changed are looked at.
//
// Cost. For each offset, about that of the base LIDs' repair.

#include "unicast/repair/offset_repair.hpp"

#include <algorithm>
#include <map>

#include "support/sequences.hpp"
#include "unicast/balance/further_lids.hpp"

namespace ibweave {

namespace {

constexpr int rounds_kept_apart = 2;

class OffsetRepairer {
public:
    OffsetRepairer(const RepairContext& context, const BaseRepair& base, OffsetMoves moves,
                   const KnownStart* known, Lfts& lfts)
        : request_(context.request),
          base_(base),
          known_(known),
          lfts_(lfts),
          moves_(moves),
          diversity_(context.has_levels() ? Diversity::BeforeBalance : Diversity::AfterBalance) {
        if (moves == OffsetMoves::Freely) list_changed_sources();
    }

    void repair(unsigned offset) {
        LidOffset further(base_.updown, request_.lids, offset, lids_per_host());
        const auto replaced = replacements_among(further.targets(), base_.replacements);
        const auto is_loose = [](const auto& some) { return !some.second->loose.empty(); };
        if (moves_ != OffsetMoves::Freely && std::ranges::none_of(replaced, is_loose)) return;

        Loads loads = known_ != nullptr
                          ? known_->loads_after(request_, offset, replaced, lfts_)
                          : count_loads(base_.updown, further.targets(), lfts_, request_.workers);
        Relief relief(base_.updown, lfts_, loads, ceiling(), further, diversity_);
        settle(replaced, offset, further, relief);
        if (moves_ == OffsetMoves::Freely) {
            make_way(further, offset, relief);
            relief.unload_down_to(limit(), rounds_kept_apart);
        } else if (is_unbalanced(loads)) {
            relief.let_siblings_share_ports();
            settle(replaced, offset, further, relief);
            if (moves_ == OffsetMoves::ForNewHosts) make_room(new_lids(replaced), further, loads);
        }
    }

private:
    unsigned lids_per_host() const { return 1U << request_.lids.lmc(); }
    double limit() const { return limit_of_an_offset * base_.peak; }
    bool is_unbalanced(const Loads& loads) const {
        return highest_load(base_.updown, loads) > limit();
    }
    bool is_new(const Replacement& some) const {
        return some.loose.size() + 1 == lfts_.switch_count();
    }

    double ceiling() const { return ceiling_of_an_offset * base_.peak; }

    std::vector<Target> new_lids(const TargetedReplacements& replaced) const {
        std::vector<Target> targets;
        for (const auto& [target, some] : replaced) {
            if (!is_new(*some)) continue;
            if (targets.empty() || targets.back().at != target->at)
                targets.emplace_back(*target).base_lids.clear();
            targets.back().base_lids.push_back(some->lid);
        }
        return targets;
    }

    /// A route that moves can reorder packets, so the others leave only the links above the limit.
    void make_room(std::span<const Target> newcomers, const LidOffset& further,
                   Loads& loads) const {
        const auto unload = [&](std::span<const Target> movable, double above) {
            if (newcomers.empty() || !is_unbalanced(loads)) return;
            Relief relief(base_.updown, lfts_, loads, above, further, diversity_);
            relief.confine_to(movable);
            relief.unload_down_to(limit(), rounds_kept_apart);
        };
        unload(newcomers, ceiling());
        unload(further.targets(), limit());
        // That can be stuck where every other way is full too.
        unload(further.targets(), ceiling());
    }

    void settle(const TargetedReplacements& replaced, unsigned offset, LidOffset& further,
                Relief& relief) const {
        for (const auto& [target, some] : replaced) {
            // The later LIDs of a new host have yet to choose.
            further.avoid_offsets_below(is_new(*some) ? offset : lids_per_host());
            if (!some->loose.empty()) relief.settle(*target, some->lid, some->loose);
        }
        further.avoid_offsets_below(lids_per_host());
    }

    void list_changed_sources() {
        const auto note = [&](Lid lid, SwitchIndex at) {
            if (request_.fabric.hosts_on(at) > 0)
                changed_sources_[request_.lids.owner(lid)].push_back(at);
        };
        for (const auto& [lid, at] : base_.moved) note(lid, at);
        for (const Target& target : base_.updown.targets) {
            for (const Replacement& some : base_.replacements[target.at]) {
                for (const SwitchIndex at : some.replaced) note(some.lid, at);
            }
        }
        for (auto& [host, sources] : changed_sources_) sort_and_drop_repeats(sources);
    }

    /// The targets are in the order of their switches, as are the hosts.
    void make_way(const LidOffset& further, unsigned offset, Relief& relief) {
        std::vector<std::uint8_t> shares(lfts_.switch_count());
        auto target = further.targets().begin();
        for (const auto& [host, sources] : changed_sources_) {
            const Endpoint& port = request_.fabric.endpoints()[host];
            const LidBlock block = request_.lids.block(host);
            if (!port.carries_traffic() || block.size <= offset) continue;
            for (; target->at != port.attached_switch; ++target) std::ranges::fill(shares, 0);
            const std::vector<SwitchIndex> crowded =
                further.find_crowded(lfts_, target->at, block.base + offset, sources, shares);
            if (!crowded.empty()) relief.settle(*target, block.base + offset, crowded);
        }
    }

    const Request& request_;
    const BaseRepair& base_;
    const KnownStart* known_;
    Lfts& lfts_;
    OffsetMoves moves_;
    Diversity diversity_;
    std::map<EndpointIndex, std::vector<SwitchIndex>> changed_sources_;  ///< Each sorted.
};

}  // namespace

void repair_offsets(const RepairContext& context, const BaseRepair& base, OffsetMoves moves,
                    const KnownStart* known, Lfts& lfts) {
    if (context.request.lids.lmc() == 0) return;
    OffsetRepairer repairer(context, base, moves, known, lfts);
    for (unsigned offset = 1; offset < 1U << context.request.lids.lmc(); ++offset)
        repairer.repair(offset);
}

}  // namespace ibweave
