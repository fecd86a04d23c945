#pragma once

#include <cstdint>
#include <vector>
#include "support/sequences.hpp"

namespace ibweave {

/// Union-find over the numbers below a count.
class DisjointSets {
public:
    explicit DisjointSets(std::size_t count) : parent_(indices(count)) {}

    /// The member that stands for the set of `member`.
    std::uint32_t leader(std::uint32_t member) {
        while (parent_[member] != member) member = parent_[member] = parent_[parent_[member]];
        return member;
    }

    /// False if the two were in one set already.
    bool join(std::uint32_t one, std::uint32_t other) {
        one = leader(one);
        other = leader(other);
        parent_[one] = other;
        return one != other;
    }

private:
    std::vector<std::uint32_t> parent_;
};

}  // namespace ibweave
