// LID assignment.
//
// Idea. A new LID breaks every connection to the port, so claims are honoured from the strongest
// down: the record, the reservation of a port that is switched off, the LID a port has. Only the
// rest are numbered by position: slot s gets the block at (s + 1) * 2^LMC, and aggregation nodes
// and switches follow the hosts. When room runs short, the gaps go first and the reservations next.
//
// Invariant. Blocks are disjoint, aligned to their size, and end within every switch's table.
//
// Cost. Linear in the LIDs.

#include "lids/assignment.hpp"

#include <algorithm>

#include "support/errors.hpp"

namespace ibweave {

namespace {

/// One attempt at giving every endpoint a block.
class Allocation {
public:
    Allocation(const LidSpace& space, unsigned lmc)
        : space_(&space),
          lmc_(lmc),
          blocks_(space.fabric().endpoint_count()),
          taken_(number(space.limit()) + 1) {
        taken_[number(no_lid)] = true;
    }

    /// A block of the right size goes before one that must grow, which could cover it.
    void honour(const std::vector<LidBlock>& claims) {
        for (const bool may_grow : {false, true}) {
            for (EndpointIndex endpoint = 0; endpoint < claims.size(); ++endpoint) {
                if (may_grow || claims[endpoint].size >= size_of(endpoint))
                    give(endpoint, number(claims[endpoint].base));
            }
        }
    }

    void reserve_for_absent(const LidRecords& records) {
        for (const auto& [guid, block] : records) {
            if (!space_->fabric().find_endpoint(guid) && take(number(block.base), block.size))
                reservations_.emplace(guid, block);
        }
    }

    /// Does nothing if the layout with its gaps is too large.
    void place_by_position(const std::vector<EndpointIndex>& layout) {
        std::vector<unsigned> bases{1U << lmc_};
        for (const EndpointIndex endpoint : layout)
            bases.push_back(bases.back() + (endpoint == no_index ? 1U << lmc_ : size_of(endpoint)));
        if (bases.back() > taken_.size()) return;
        for (std::size_t slot = 0; slot < layout.size(); ++slot) {
            if (layout[slot] != no_index) give(layout[slot], bases[slot]);
        }
    }

    void place_in_first_free(const std::vector<EndpointIndex>& layout) {
        unsigned size = 0;
        unsigned base = 0;
        for (const EndpointIndex endpoint : layout) {
            if (endpoint == no_index) continue;
            if (std::exchange(size, size_of(endpoint)) != size_of(endpoint)) base = size;
            while (base < taken_.size() && !give(endpoint, base)) base += size;
        }
    }

    bool complete() const {
        return std::ranges::find(blocks_, 0U, &LidBlock::size) == blocks_.end();
    }
    const std::vector<LidBlock>& blocks() const { return blocks_; }
    const LidRecords& reservations() const { return reservations_; }

private:
    unsigned size_of(EndpointIndex endpoint) const { return space_->block_size(endpoint, lmc_); }

    bool take(unsigned base, unsigned size) {
        if (size == 0 || base + size > taken_.size()) return false;
        const auto first = taken_.begin() + base;
        if (std::find(first, first + size, true) != first + size) return false;
        std::fill_n(first, size, true);
        return true;
    }

    /// True if the endpoint has a block afterwards.
    bool give(EndpointIndex endpoint, unsigned base) {
        if (blocks_[endpoint].size > 0) return true;
        const unsigned size = size_of(endpoint);
        if (base % size != 0 || !take(base, size)) return false;
        blocks_[endpoint] = {static_cast<Lid>(base), size};
        return true;
    }

    const LidSpace* space_;
    unsigned lmc_;
    std::vector<LidBlock> blocks_;
    std::vector<bool> taken_;
    LidRecords reservations_;
};

/// By endpoint.
struct Claims {
    std::vector<LidBlock> recorded;
    std::vector<LidBlock> found;

    Claims(const Fabric& fabric, const LidRecords& records) {
        for (const Endpoint& endpoint : fabric.endpoints()) {
            const auto record = records.find(endpoint.guid);
            recorded.push_back(record != records.end() ? record->second : LidBlock{});
            found.push_back({endpoint.lid, 1U << endpoint.lmc});
        }
    }
};

/// The slots, then all other endpoints, those with blocks before those with single LIDs.
std::vector<EndpointIndex> lay_out(const LidSpace& space, HostSlots slots) {
    for (const unsigned size : {2, 1}) {
        for (EndpointIndex endpoint = 0; endpoint < space.fabric().endpoint_count(); ++endpoint) {
            if (!space.fabric().endpoints()[endpoint].carries_traffic() &&
                space.block_size(endpoint, 1) == size) {
                slots.push_back(endpoint);
            }
        }
    }
    return slots;
}

/// Gives blocks to the ports that have none, by position if that leaves room for all.
void place_the_rest(Allocation& allocation, const std::vector<EndpointIndex>& layout) {
    Allocation by_position = allocation;
    by_position.place_by_position(layout);
    by_position.place_in_first_free(layout);
    if (by_position.complete())
        allocation = std::move(by_position);
    else
        allocation.place_in_first_free(layout);
}

Assignment summarise(const Fabric& fabric, const Allocation& allocation, const Claims& claims,
                     unsigned lmc) {
    Assignment assignment{{allocation.blocks(), lmc}, allocation.reservations()};
    for (EndpointIndex endpoint = 0; endpoint < fabric.endpoint_count(); ++endpoint) {
        const LidBlock block = allocation.blocks()[endpoint];
        assignment.records[fabric.endpoints()[endpoint].guid] = block;
        const Lid found = claims.found[endpoint].base;
        const Lid before =
            found != no_lid && found <= last_unicast_lid ? found : claims.recorded[endpoint].base;
        if (before != no_lid) ++(before == block.base ? assignment.kept : assignment.moved);
    }
    return assignment;
}

}  // namespace

Assignment assign_lids(const LidSpace& space, unsigned lmc, const LidRecords& records,
                       bool renumber, const std::function<HostSlots()>& find_slots) {
    space.require_fit(lmc);
    const Claims claims(space.fabric(), records);
    const auto allocate = [&](const LidRecords& reservations) {
        Allocation allocation(space, lmc);
        if (!renumber) {
            allocation.honour(claims.recorded);
            allocation.reserve_for_absent(reservations);
            allocation.honour(claims.found);
        }
        if (!allocation.complete()) place_the_rest(allocation, lay_out(space, find_slots()));
        return allocation;
    };

    const Allocation first = allocate(records);
    if (first.complete()) return summarise(space.fabric(), first, claims, lmc);

    // Only the reservations that are in the way are lost.
    Allocation second = allocate({});
    if (!second.complete()) {
        throw RoutingError(
            "the LIDs in use leave too few aligned blocks for LMC {}; renumbering would make room",
            lmc);
    }
    second.reserve_for_absent(records);
    Assignment assignment = summarise(space.fabric(), second, claims, lmc);
    const auto& before = first.reservations();
    assignment.reservations_dropped = static_cast<unsigned>(std::ranges::count_if(
        before, [&](const auto& record) { return !second.reservations().contains(record.first); }));
    return assignment;
}

}  // namespace ibweave
