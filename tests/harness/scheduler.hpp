#pragma once

#include <memory>
#include <random>
#include <set>

#include "control/offline_subnet.hpp"
#include "jobs/job_pace.hpp"

namespace ibweave::testing {

/// A busy cluster. Each job gets the first free nodes by name, so later ones lie in the gaps that
/// others have left. Only nodes with the usual number of ports run jobs.
class Scheduler {
public:
    /// Jobs of any size scatter more than those of 2, 3, 4, 6, 8, 12 and so on nodes.
    enum class Sizes : std::uint8_t { Any, Round };

    Scheduler(const Fabric& fabric, std::uint64_t seed, Sizes sizes = Sizes::Any);

    /// Ends jobs at random until it fits.
    const JobEntry& start(std::size_t nodes);
    JobEntry end_one();

    /// Starts a job of a random size, up to a quarter of the nodes, or ends one if few are free.
    void step();
    void run(unsigned steps);

    std::shared_ptr<const JobList> jobs() const { return std::make_shared<const JobList>(list_); }

private:
    bool is_full() const { return free_.size() < std::max<std::size_t>(2, node_count_ / 20); }
    void step_with_round_sizes();

    std::mt19937_64 random_;
    Sizes sizes_;
    std::set<std::string> free_;
    std::size_t node_count_;
    JobList list_;
    unsigned started_ = 0;
};

/// By job, and their means.
std::vector<JobPace> paces_under(const OfflineSubnet& subnet, const JobList& list);
Paces pace_under(const OfflineSubnet& subnet, const JobList& list);

/// The text of a jobs file, with only the names and the nodes.
std::string jobs_file_of(const JobList& list);

}  // namespace ibweave::testing
