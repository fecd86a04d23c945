// Makes stored entries fit a changed fabric.
//
// Idea. Any choice among the allowed steps is safe, so each entry can be judged alone. It stays if
// it is still allowed, or else takes the step in another snapshot, or else is loose and takes any.
//
// Invariant. Every entry that was looked at is an allowed step afterwards.
//
// Cost. One look at each suspect entry, in parallel over the targets.

#include "unicast/repair/entry_repair.hpp"

namespace ibweave {

namespace {

class alignas(cache_line) EntryRepairer {
public:
    EntryRepairer(const UpDownContext& updown, const LidMap& lids,
                  const std::optional<Spares>& spares, Lfts& lfts)
        : updown_(updown),
          lids_(lids),
          spares_(spares),
          lfts_(lfts),
          spare_(updown.graph.switch_count()) {}

    /// All the LIDs on one switch.
    std::vector<Replacement> repair(SwitchIndex target, std::span<const SwitchIndex> suspects) {
        if (suspects.empty()) return {};
        const AllowedSteps allowed = updown_.paths.allowed(target);
        list_columns(target);
        for (const SwitchIndex at : suspects) {
            if (at != target) find_unfit(allowed, at);
        }
        std::vector<Replacement> replacements;
        for (Column& column : columns_) {
            if (column.replacement.replaced.empty()) continue;
            replace(allowed, column);
            replacements.push_back(std::move(column.replacement));
        }
        return replacements;
    }

private:
    struct Column {
        const Port* entries;
        EndpointIndex owner;
        unsigned offset;  ///< Among the owner's LIDs.
        Replacement replacement;
    };

    void list_columns(SwitchIndex target) {
        columns_.clear();
        for (EndpointIndex owner = updown_.fabric.management_endpoint(target);
             owner < updown_.fabric.end_of_endpoints(target); ++owner) {
            const LidBlock block = lids_.block(owner);
            for (unsigned offset = 0; offset < block.size; ++offset)
                columns_.push_back({std::as_const(lfts_).column(block.base + offset).data(),
                                    owner,
                                    offset,
                                    {block.base + offset}});
        }
    }

    /// A switch that carries no traffic has one entry for all the LIDs, which is judged once.
    void find_unfit(AllowedSteps allowed, SwitchIndex at) {
        const std::span<const SwitchIndex> peers = updown_.peers_of(at);
        unsigned last_allowed = no_index;
        for (Column& column : columns_) {
            const unsigned port = number(column.entries[at]);
            if (port == last_allowed) continue;
            if (port < peers.size() && peers[port] != no_index && allowed.allows(at, peers[port]))
                last_allowed = port;
            else
                column.replacement.replaced.push_back(at);
        }
    }

    void replace(AllowedSteps allowed, Column& column) {
        auto& [lid, replaced, loose] = column.replacement;
        const std::span<Port> entries = lfts_.column(lid);
        earlier_.assign(entries.begin(), entries.end());
        if (spares_) spares_->snapshot.read(column.owner, column.offset, spare_);
        const std::span<const Port> installed =
            spares_ && spares_->are_installed ? spare_ : earlier_;
        for (const SwitchIndex at : replaced) {
            if (spares_ && is_allowed(allowed, at, spare_[at])) {
                entries[at] = spare_[at];
                continue;
            }
            loose.push_back(at);
            const Port back = step_back(allowed, at, installed);
            entries[at] =
                back != no_port ? back : some_step(allowed, at, lid, lids_.block(column.owner));
        }
    }

    bool is_allowed(AllowedSteps allowed, SwitchIndex at, Port port) const {
        const SwitchIndex next = peer(at, port);
        return next != no_index && allowed.allows(at, next);
    }

    SwitchIndex peer(SwitchIndex at, Port port) const {
        const std::span<const SwitchIndex> peers = updown_.peers_of(at);
        return number(port) < peers.size() ? peers[number(port)] : no_index;
    }

    /// The allowed step by which most of the `old` routes came here, if any did. Packets that still
    /// come that way while the tables are written are then discarded, and cannot circle.
    Port step_back(AllowedSteps allowed, SwitchIndex at, std::span<const Port> old) const {
        std::pair<std::ptrdiff_t, Port> best{0, no_port};
        for (const Link& link : updown_.fabric.links_of(at)) {
            const SwitchIndex from = link.peer_switch;
            if (!link.leads_to_switch() || old[from] != link.peer_port ||
                !is_allowed(allowed, at, link.port))
                continue;
            const auto feeders = std::ranges::count_if(
                updown_.graph.neighbours(from),
                [&](const Bundle& bundle) { return peer(bundle.peer, old[bundle.peer]) == from; });
            if (feeders > best.first) best = {feeders, link.port};
        }
        return best.second;
    }

    /// Of the allowed steps that the block's other LIDs use least, a different one for each LID.
    Port some_step(AllowedSteps allowed, SwitchIndex at, Lid lid, LidBlock block) {
        steps_.clear();
        const std::span<const SwitchIndex> peers = updown_.peers_of(at);
        for (unsigned port = 0; port < peers.size(); ++port) {
            if (peers[port] != no_index && allowed.allows(at, peers[port]))
                steps_.push_back(static_cast<Port>(port));
        }
        const std::size_t turn = (number(lid) / block.size + at) % steps_.size();
        if (block.size == 1) return steps_[turn];
        std::rotate(steps_.begin(), steps_.begin() + static_cast<std::ptrdiff_t>(turn),
                    steps_.end());
        return std::ranges::min(steps_, {}, [&](Port step) {
            unsigned uses = 0;
            for (unsigned offset = 0; offset < block.size; ++offset)
                uses += lfts_.entry(at, block.base + offset) == step ? 1 : 0;
            return uses;
        });
    }

    const UpDownContext& updown_;
    const LidMap& lids_;
    const std::optional<Spares>& spares_;
    Lfts& lfts_;
    std::vector<Column> columns_;
    std::vector<Port> earlier_;
    std::vector<Port> spare_;
    std::vector<Port> steps_;
};

}  // namespace

TargetedReplacements replacements_among(std::span<const Target> targets,
                                        const Replacements& replacements) {
    TargetedReplacements found;
    for (const Target& target : targets) {
        for (const Replacement& replacement : replacements[target.at]) {
            if (std::ranges::find(target.base_lids, replacement.lid) != target.base_lids.end())
                found.emplace_back(&target, &replacement);
        }
    }
    return found;
}

Replacements repair_entries(
    const UpDownContext& updown, const LidMap& lids, std::optional<Spares> spares,
    const std::function<std::span<const SwitchIndex>(SwitchIndex)>& suspects, Lfts& lfts,
    const Workers& workers) {
    constexpr std::size_t targets_per_task = 8;
    std::vector<EntryRepairer> repairers(workers.count(),
                                         EntryRepairer(updown, lids, spares, lfts));
    Replacements replacements(updown.fabric.switch_count());
    workers.for_each_range(
        replacements.size(), targets_per_task,
        [&](std::size_t first, std::size_t end, unsigned worker) {
            for (auto target = static_cast<SwitchIndex>(first); target < end; ++target)
                replacements[target] = repairers[worker].repair(target, suspects(target));
        });
    return replacements;
}

}  // namespace ibweave
