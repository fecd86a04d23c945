#include "demand/job_list.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace ibweave {

/// FNV-1a, as std::hash may differ between builds.
JobId id_of(const JobEntry& job) {
    std::uint64_t hash = 0xcbf2'9ce4'8422'2325;
    for (const char letter : fmt::format("{}\n{}\n{} {} {}", job.name, fmt::join(job.nodes, " "),
                                         job.weight, job.strides, job.flows))
        hash = (hash ^ static_cast<std::uint8_t>(letter)) * 0x100'0000'01b3;
    return JobId{hash};
}

}  // namespace ibweave
