// Makes remembered entries fit a changed fabric.
//
// Idea. Any choice among the allowed steps is safe, so each entry can be judged alone. It stays if
// it is still allowed, or else takes the step in another chart, or else is loose and takes any.
//
// Invariant. Every entry that was looked at is an allowed step afterwards.
//
// Cost. One look at each suspect entry, in parallel over the targets.

#include "unicast/mender.hpp"

#include <algorithm>

namespace ibweave {

namespace {

/// By link; no_index unless it is in the terrain's graph.
std::vector<SwitchIndex> usable_peers(const Terrain& terrain) {
    std::vector<SwitchIndex> peers(terrain.fabric.link_count(), no_index);
    for (SwitchIndex at = 0; at < terrain.graph.switch_count(); ++at) {
        for (const Bundle& bundle : terrain.graph.neighbours(at)) {
            for (const LinkIndex link : terrain.graph.links(bundle)) peers[link] = bundle.peer;
        }
    }
    return peers;
}

class alignas(cache_line) Mender {
public:
    Mender(const Terrain& terrain, std::span<const SwitchIndex> peers, const LidMap& lids,
           Sources sources, UnicastTables& tables)
        : terrain_(terrain),
          peer_(peers),
          lids_(lids),
          sources_(sources),
          tables_(tables),
          charted_(terrain.graph.switch_count()) {}

    /// All the LIDs on one switch.
    std::vector<Amendment> mend(SwitchIndex target, std::span<const SwitchIndex> suspects) {
        const Approach approach = terrain_.paths.approach(target);
        list_columns(target);
        for (const SwitchIndex at : suspects) {
            if (at != target) find_unfit(approach, at);
        }
        std::erase_if(columns_,
                      [](const Column& column) { return column.amendment.replaced.empty(); });
        for (Column& column : columns_) take_spares(approach, column);
        std::vector<Amendment> amendments;
        for (Column& column : columns_) {
            choose_loose(approach, column);
            amendments.push_back(std::move(column.amendment));
        }
        return amendments;
    }

private:
    struct Column {
        Port* entries;
        EndpointIndex owner;
        unsigned offset;  ///< Among the owner's LIDs.
        Amendment amendment;
    };

    void list_columns(SwitchIndex target) {
        columns_.clear();
        for (EndpointIndex owner = terrain_.fabric.management_endpoint(target);
             owner < terrain_.fabric.end_of_endpoints(target); ++owner) {
            const LidBlock block = lids_.block(owner);
            for (unsigned offset = 0; offset < block.size; ++offset)
                columns_.push_back({tables_.column(block.base + offset).data(),
                                    owner,
                                    offset,
                                    {block.base + offset}});
        }
    }

    /// A switch that carries no traffic has one entry for all the LIDs, which is judged once.
    void find_unfit(Approach approach, SwitchIndex at) {
        const auto peers = peer_.subspan(terrain_.fabric.link_index(at, management_port),
                                         terrain_.fabric.links_of(at).size());
        unsigned last_allowed = no_index;
        for (Column& column : columns_) {
            const unsigned port = number(column.entries[at]);
            if (port == last_allowed) continue;
            if (port < peers.size() && peers[port] != no_index && approach.allows(at, peers[port]))
                last_allowed = port;
            else
                column.amendment.replaced.push_back(at);
        }
    }

    void take_spares(Approach approach, Column& column) {
        if (sources_.spare == nullptr) {
            column.amendment.loose = column.amendment.replaced;
            return;
        }
        sources_.spare->read(column.owner, column.offset, charted_);
        for (const SwitchIndex at : column.amendment.replaced) {
            column.entries[at] = charted_[at];
            if (!allowed(approach, at, charted_[at])) column.amendment.loose.push_back(at);
        }
    }

    void choose_loose(Approach approach, const Column& column) {
        if (column.amendment.loose.empty()) return;
        sources_.installed.read(column.owner, column.offset, charted_);
        for (const SwitchIndex at : column.amendment.loose) {
            const Port back = step_back(approach, at, charted_);
            column.entries[at] = back != no_port ? back
                                                 : some_step(approach, at, column.amendment.lid,
                                                             lids_.block(column.owner));
        }
    }

    bool allowed(Approach approach, SwitchIndex at, Port port) const {
        const SwitchIndex next = peer(at, port);
        return next != no_index && approach.allows(at, next);
    }

    SwitchIndex peer(SwitchIndex at, Port port) const {
        return number(port) < terrain_.fabric.links_of(at).size()
                   ? peer_[terrain_.fabric.link_index(at, port)]
                   : no_index;
    }

    /// The allowed step by which most of the `old` routes came here, if any did. Packets that still
    /// come that way while the tables are written are then discarded, and cannot circle.
    Port step_back(Approach approach, SwitchIndex at, std::span<const Port> old) const {
        std::pair<std::ptrdiff_t, Port> best{0, no_port};
        for (const Link& link : terrain_.fabric.links_of(at)) {
            const SwitchIndex from = link.peer_switch;
            if (!link.leads_to_switch() || old[from] != link.peer_port ||
                !allowed(approach, at, link.port))
                continue;
            const auto feeders = std::ranges::count_if(
                terrain_.graph.neighbours(from),
                [&](const Bundle& bundle) { return peer(bundle.peer, old[bundle.peer]) == from; });
            if (feeders > best.first) best = {feeders, link.port};
        }
        return best.second;
    }

    /// Of the allowed steps that the block's other LIDs use least, a different one for each LID.
    Port some_step(Approach approach, SwitchIndex at, Lid lid, LidBlock block) {
        steps_.clear();
        for (const Link& link : terrain_.fabric.links_of(at)) {
            if (allowed(approach, at, link.port)) steps_.push_back(link.port);
        }
        const std::size_t turn = (number(lid) / block.size + at) % steps_.size();
        std::rotate(steps_.begin(), steps_.begin() + static_cast<std::ptrdiff_t>(turn),
                    steps_.end());
        return std::ranges::min(steps_, {}, [&](Port step) {
            unsigned uses = 0;
            for (unsigned offset = 0; offset < block.size; ++offset)
                uses += tables_.entry(at, block.base + offset) == step ? 1 : 0;
            return uses;
        });
    }

    const Terrain& terrain_;
    std::span<const SwitchIndex> peer_;
    const LidMap& lids_;
    Sources sources_;
    UnicastTables& tables_;
    std::vector<Column> columns_;
    std::vector<Port> charted_;
    std::vector<Port> steps_;
};

}  // namespace

Amendments mend_entries(const Terrain& terrain, const LidMap& lids, Sources sources,
                        const std::function<std::span<const SwitchIndex>(SwitchIndex)>& suspects,
                        UnicastTables& tables, const Workers& workers) {
    constexpr std::size_t targets_per_task = 8;
    const std::vector<SwitchIndex> peers = usable_peers(terrain);
    std::vector<Mender> menders(workers.count(), Mender(terrain, peers, lids, sources, tables));
    Amendments amendments(terrain.fabric.switch_count());
    workers.for_each_range(
        amendments.size(), targets_per_task,
        [&](std::size_t first, std::size_t end, unsigned worker) {
            for (auto target = static_cast<SwitchIndex>(first); target < end; ++target)
                amendments[target] = menders[worker].mend(target, suspects(target));
        });
    return amendments;
}

}  // namespace ibweave
