#include "harness/scheduler.hpp"

#include <nlohmann/json.hpp>

#include "demand/nodes.hpp"

namespace ibweave::testing {

Scheduler::Scheduler(const Fabric& fabric, std::uint64_t seed, Sizes sizes)
    : random_(seed), sizes_(sizes) {
    const Nodes nodes(fabric);
    std::map<std::size_t, std::set<std::string>> by_ports;
    for (const auto& [name, ports] : nodes.all()) by_ports[ports.size()].emplace(name);
    for (auto& [ports, names] : by_ports) {
        if (names.size() > free_.size()) free_ = std::move(names);
    }
    node_count_ = free_.size();
}

const JobEntry& Scheduler::start(std::size_t nodes) {
    while (free_.size() < nodes) end_one();
    JobEntry& job = list_.jobs.emplace_back(JobEntry{std::to_string(++started_)});
    while (job.nodes.size() < nodes) job.nodes.push_back(free_.extract(free_.begin()).value());
    return job;
}

JobEntry Scheduler::end_one() {
    const auto place =
        list_.jobs.begin() + static_cast<std::ptrdiff_t>(random_() % list_.jobs.size());
    JobEntry job = std::move(*place);
    list_.jobs.erase(place);
    free_.insert(job.nodes.begin(), job.nodes.end());
    return job;
}

void Scheduler::step_with_round_sizes() {
    std::vector<std::size_t> sizes{2};
    for (std::size_t size = 3; size <= node_count_ / 4; size += std::bit_floor(size) / 2)
        sizes.push_back(size);
    std::size_t size = 0;
    do {
        size = sizes[random_() % sizes.size()];
    } while (size > free_.size() && !is_full());
    if (size <= free_.size())
        start(size);
    else if (!list_.jobs.empty())
        end_one();
}

void Scheduler::step() {
    if (sizes_ == Sizes::Round) return step_with_round_sizes();
    if (is_full()) {
        if (!list_.jobs.empty()) end_one();
        return;
    }
    const std::size_t most = std::clamp<std::size_t>(node_count_ / 4, 2, free_.size());
    const std::size_t least = std::size_t{1} << (1 + random_() % (std::bit_width(most) - 1));
    start(std::min(most, least + random_() % least));
}

void Scheduler::run(unsigned steps) {
    while (steps-- > 0) step();
}

std::string jobs_file_of(const JobList& list) {
    nlohmann::json file{{"version", 1}, {"jobs", nlohmann::json::array()}};
    for (const JobEntry& job : list.jobs)
        file["jobs"].push_back({{"name", job.name}, {"nodes", job.nodes}});
    return file.dump();
}

std::vector<JobPace> paces_under(const OfflineSubnet& subnet, const JobList& list) {
    const Sweep& sweep = subnet.last();
    const Request& request = sweep.scene().request;
    return measure_jobs(request, sweep.lfts().usable->lfts, find_jobs(request.fabric, list),
                        sweep.steering());
}

Paces pace_under(const OfflineSubnet& subnet, const JobList& list) {
    return mean_paces(find_jobs(subnet.last().scene().request.fabric, list),
                      paces_under(subnet, list));
}

}  // namespace ibweave::testing
