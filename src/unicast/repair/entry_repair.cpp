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
    EntryRepairer(const UpDownContext& updown, std::span<const SwitchIndex> peers,
                  const LidMap& lids, Sources sources, Lfts& lfts)
        : updown_(updown),
          peer_(peers),
          lids_(lids),
          sources_(sources),
          lfts_(lfts),
          stored_(updown.graph.switch_count()) {}

    /// All the LIDs on one switch.
    std::vector<Replacement> repair(SwitchIndex target, std::span<const SwitchIndex> suspects) {
        const AllowedSteps allowed = updown_.paths.allowed(target);
        list_columns(target);
        for (const SwitchIndex at : suspects) {
            if (at != target) find_unfit(allowed, at);
        }
        std::erase_if(columns_,
                      [](const Column& column) { return column.replacement.replaced.empty(); });
        for (Column& column : columns_) take_spares(allowed, column);
        std::vector<Replacement> replacements;
        for (Column& column : columns_) {
            choose_loose(allowed, column);
            replacements.push_back(std::move(column.replacement));
        }
        return replacements;
    }

private:
    struct Column {
        Port* entries;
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
                columns_.push_back({lfts_.column(block.base + offset).data(),
                                    owner,
                                    offset,
                                    {block.base + offset}});
        }
    }

    /// A switch that carries no traffic has one entry for all the LIDs, which is judged once.
    void find_unfit(AllowedSteps allowed, SwitchIndex at) {
        const auto peers = peer_.subspan(updown_.fabric.link_index(at, management_port),
                                         updown_.fabric.links_of(at).size());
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

    void take_spares(AllowedSteps allowed, Column& column) {
        if (sources_.spare == nullptr) {
            column.replacement.loose = column.replacement.replaced;
            return;
        }
        sources_.spare->read(column.owner, column.offset, stored_);
        for (const SwitchIndex at : column.replacement.replaced) {
            column.entries[at] = stored_[at];
            if (!is_allowed(allowed, at, stored_[at])) column.replacement.loose.push_back(at);
        }
    }

    void choose_loose(AllowedSteps allowed, const Column& column) {
        if (column.replacement.loose.empty()) return;
        sources_.installed.read(column.owner, column.offset, stored_);
        for (const SwitchIndex at : column.replacement.loose) {
            const Port back = step_back(allowed, at, stored_);
            column.entries[at] = back != no_port ? back
                                                 : some_step(allowed, at, column.replacement.lid,
                                                             lids_.block(column.owner));
        }
    }

    bool is_allowed(AllowedSteps allowed, SwitchIndex at, Port port) const {
        const SwitchIndex next = peer(at, port);
        return next != no_index && allowed.allows(at, next);
    }

    SwitchIndex peer(SwitchIndex at, Port port) const {
        return number(port) < updown_.fabric.links_of(at).size()
                   ? peer_[updown_.fabric.link_index(at, port)]
                   : no_index;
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
        for (const Link& link : updown_.fabric.links_of(at)) {
            if (is_allowed(allowed, at, link.port)) steps_.push_back(link.port);
        }
        const std::size_t turn = (number(lid) / block.size + at) % steps_.size();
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
    std::span<const SwitchIndex> peer_;
    const LidMap& lids_;
    Sources sources_;
    Lfts& lfts_;
    std::vector<Column> columns_;
    std::vector<Port> stored_;
    std::vector<Port> steps_;
};

}  // namespace

Replacements repair_entries(
    const UpDownContext& updown, const LidMap& lids, Sources sources,
    const std::function<std::span<const SwitchIndex>(SwitchIndex)>& suspects, Lfts& lfts,
    const Workers& workers) {
    constexpr std::size_t targets_per_task = 8;
    const std::vector<SwitchIndex> peers = peers_by_link(updown.fabric, updown.graph);
    std::vector<EntryRepairer> repairers(workers.count(),
                                         EntryRepairer(updown, peers, lids, sources, lfts));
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
