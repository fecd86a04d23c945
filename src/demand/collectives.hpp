// What the ranks of a job send to each other, as NCCL and the MPI libraries do it.

#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "fabric/identifiers.hpp"

namespace ibweave {

/// A job sends one at a time. The last two run in phases, of which each waits for its slowest flow.
enum class JobPattern : std::uint8_t {
    Ring,  ///< Or the flows that the job lists.
    BackwardRing,
    Trees,
    AllToAll,
    Xor,
    Pairwise,
};

inline constexpr std::array job_patterns{JobPattern::Ring,  JobPattern::BackwardRing,
                                         JobPattern::Trees, JobPattern::AllToAll,
                                         JobPattern::Xor,   JobPattern::Pairwise};

constexpr bool has_phases(JobPattern pattern) {
    return pattern >= JobPattern::Xor;
}

template <typename Value>
struct ByPattern {
    constexpr Value& operator[](JobPattern pattern) { return values[number(pattern)]; }
    constexpr const Value& operator[](JobPattern pattern) const { return values[number(pattern)]; }
    bool operator==(const ByPattern&) const = default;

    std::array<Value, job_patterns.size()> values{};
};

/// For JSON and metrics, and for sentences.
inline constexpr ByPattern<const char*> pattern_keys{
    {"ring", "backward_ring", "trees", "all_to_all", "xor", "pairwise"}};
inline constexpr ByPattern<const char*> pattern_words{
    {"ring", "backward ring", "two trees", "all-to-all", "XOR steps", "pairwise"}};

/// An all-reduce sends half of its data up and down each of two trees, so each direction of an edge
/// has this share of a host's rate.
inline constexpr float share_of_a_tree_edge = 0.25F;

/// By rank: its parents and its children in both trees. A leaf of one is an inner node of the
/// other.
std::vector<std::vector<std::uint32_t>> neighbours_in_two_trees(std::uint32_t ranks);

/// Recursive doubling. The ranks beyond a power of two have handed their data to a neighbour, and
/// sit the steps out.
class XorSteps {
public:
    explicit XorSteps(std::uint32_t ranks);

    unsigned count() const { return count_; }
    bool takes_part(std::uint32_t rank) const { return rank >= 2 * resting_ || rank % 2 == 1; }

    std::uint32_t partner(std::uint32_t rank, unsigned step) const {
        const std::uint32_t other = (rank < 2 * resting_ ? rank / 2 : rank - resting_) ^ 1U << step;
        return other < resting_ ? 2 * other + 1 : other + resting_;
    }

private:
    unsigned count_;
    std::uint32_t resting_;
};

/// What jobs send within parts of their ranks, at the sizes that are usual. It is not routed for,
/// as a job's sizes are not known, but new routes must not slow it down.
struct Layout {
    unsigned first_phase;
    unsigned phases;
    float share;  ///< Of a host's rate, for each flow.
};

/// Experts in blocks of eight, the halo of a periodic 3D grid, and four stages of a pipeline: a
/// ring within each, and the traffic between them.
inline constexpr std::array layouts{Layout{0, 7, 1}, Layout{7, 6, 1}, Layout{13, 1, 1},
                                    Layout{14, 1, 0.5F}};
inline constexpr unsigned layout_phases = 15;

/// By phase. The last phase has two senders. A rank stands for itself where none sends to it.
using LayoutSenders = std::array<std::uint32_t, layout_phases + 1>;

/// By rank.
std::vector<LayoutSenders> senders_in_layouts(std::uint32_t ranks);

}  // namespace ibweave
