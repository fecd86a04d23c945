#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace ibweave {

/// A job as the scheduler knows it, by the names of its nodes.
struct JobEntry {
    std::string name;                ///< It may be empty.
    std::vector<std::string> nodes;  ///< In rank order, each once.
    double weight = 1;
    std::vector<unsigned> strides{1};  ///< One for each ring.

    /// Pairs of ranks. If there are any, the job has neither rings nor an all-to-all.
    std::vector<std::pair<unsigned, unsigned>> flows;

    bool operator==(const JobEntry&) const = default;
};

struct JobList {
    std::vector<JobEntry> jobs;
    std::vector<std::string> storage;  ///< Nodes.

    bool operator==(const JobList&) const = default;
};

/// Either may be null.
inline bool are_the_same(const JobList* one, const JobList* other) {
    return one == other || (one != nullptr && other != nullptr && *one == *other);
}

/// Tells a job from any other, in this process and in the next.
enum class JobId : std::uint64_t {};

JobId id_of(const JobEntry& job);

}  // namespace ibweave
