#include "unicast/dor/shared_tree.hpp"

#include "support/disjoint_sets.hpp"

namespace ibweave {

SharedTree::SharedTree(const Trunks& trunks, Parents wished, unsigned variant)
    : trunks_(&trunks), parents_(std::move(wished)), depth_(parents_.size(), no_index) {
    DisjointSets joined(parents_.size());
    for (SwitchIndex at = 0; at < parents_.size(); ++at) {
        SwitchIndex& parent = parents_[at];
        if (parent != no_index &&
            (trunks.between(at, parent) == no_index || !joined.join(at, parent)))
            parent = no_index;
    }
    std::vector<std::vector<SwitchIndex>> pieces;
    for (SwitchIndex top = 0; top < parents_.size(); ++top) {
        if (parents_[top] != no_index) continue;
        walk_from(top);
        pieces.push_back(std::exchange(order_, {}));
    }
    std::ranges::stable_sort(pieces, std::greater{}, &std::vector<SwitchIndex>::size);
    std::ranges::fill(depth_, no_index);
    walk_from(pieces.front().front());
    for (std::size_t reached = 0; std::exchange(reached, order_.size()) < order_.size();) {
        for (const std::vector<SwitchIndex>& piece : pieces) {
            if (depth_[piece.front()] == no_index) hang(piece, variant);
        }
    }
}

bool SharedTree::joins(Trunk trunk) const {
    return parents_[trunks_->owner(trunk)] == trunks_->peer(trunk) ||
           parents_[trunks_->peer(trunk)] == trunks_->owner(trunk);
}

void SharedTree::walk_from(SwitchIndex top) {
    depth_[top] = parents_[top] == no_index ? 0 : depth_[parents_[top]] + 1;
    order_.push_back(top);
    for (std::size_t done = order_.size() - 1; done < order_.size(); ++done) {
        const SwitchIndex at = order_[done];
        for (const Trunk trunk : trunks_->from(at)) {
            if (parents_[trunks_->peer(trunk)] != at) continue;
            depth_[order_.emplace_back(trunks_->peer(trunk))] = depth_[at] + 1;
        }
    }
}

/// From the part that is hung already, if a cable leads there.
void SharedTree::hang(std::span<const SwitchIndex> piece, unsigned variant) {
    std::vector<Trunk> ways;
    for (std::size_t index = 0; index < piece.size() && ways.size() <= variant; ++index) {
        const auto earlier = std::ssize(ways);
        for (const Trunk trunk : trunks_->from(piece[index])) {
            if (depth_[trunks_->peer(trunk)] != no_index) ways.push_back(trunk);
        }
        std::ranges::stable_sort(ways.begin() + earlier, ways.end(), {},
                                 [&](Trunk trunk) { return depth_[trunks_->peer(trunk)]; });
    }
    if (ways.empty()) return;
    const Trunk way = ways[variant % ways.size()];
    SwitchIndex above = trunks_->peer(way);
    for (SwitchIndex at = trunks_->owner(way); at != no_index;)
        at = std::exchange(parents_[at], std::exchange(above, at));
    walk_from(trunks_->owner(way));
}

std::vector<TrunkTurn> SharedTree::turns() const {
    std::vector<TrunkTurn> found;
    for (Trunk in = 0; in < trunks_->count(); ++in) {
        if (!joins(in)) continue;
        for (const Trunk out : trunks_->from(trunks_->peer(in))) {
            if (out != trunks_->reverse(in) && joins(out)) found.push_back({in, out});
        }
    }
    return found;
}

std::vector<Trunk> SharedTree::path(SwitchIndex from, SwitchIndex to) const {
    std::vector<Trunk> up;
    std::vector<Trunk> down;
    while (from != to) {
        if (depth_[from] > depth_[to])
            from = trunks_->peer(up.emplace_back(trunks_->between(from, parents_[from])));
        else
            to = trunks_->owner(down.emplace_back(trunks_->between(parents_[to], to)));
    }
    up.insert(up.end(), down.rbegin(), down.rend());
    return up;
}

std::size_t SharedTree::cables_not_in(const Parents& other) const {
    return std::ranges::count_if(order_, [&](SwitchIndex at) {
        return parents_[at] != no_index && other[at] != parents_[at] && other[parents_[at]] != at;
    });
}

}  // namespace ibweave
