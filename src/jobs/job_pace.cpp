// The static model of the jobs' pace.
//
// Idea. All jobs send one pattern at once, each flow at the rate of its hosts. A link that is asked
// for more than its own rate slows all its flows alike, and a collective waits for its slowest.
//
// Cost. For each job, its ports times its switches times the length of a route.

#include "jobs/job_pace.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "jobs/parcels.hpp"
#include "support/sequences.hpp"
#include "support/text.hpp"

namespace ibweave {

namespace {

constexpr double rounding = 1e-4;
constexpr std::size_t most_rivals_named = 4;

/// The loads of one pattern.
class PatternLoads {
public:
    explicit PatternLoads(std::size_t link_count) : loads_(link_count), jobs_(link_count) {}

    /// The jobs must come in order.
    void add(std::size_t job, LinkIndex link, double load) {
        if (load == 0) return;
        loads_[link] += load;
        if (jobs_[link].empty() || jobs_[link].back() != job) jobs_[link].push_back(job);
    }

    Pace pace_of(std::size_t job, std::span<const LinkIndex> links) const {
        const auto load_on = [&](LinkIndex link) {
            return std::ranges::binary_search(jobs_[link], job) ? loads_[link] : 0;
        };
        double worst = 0;
        for (const LinkIndex link : links) worst = std::max(worst, load_on(link));
        if (worst < 1 + rounding) return {};
        Pace pace{1 / worst};
        for (const LinkIndex link : links) {
            if (load_on(link) < worst - rounding) continue;
            pace.limits.push_back(link);
            pace.rivals.insert(pace.rivals.end(), jobs_[link].begin(), jobs_[link].end());
        }
        sort_and_drop_repeats(pace.rivals);
        std::erase(pace.rivals, job);
        return pace;
    }

private:
    std::vector<double> loads_;
    std::vector<std::vector<std::size_t>> jobs_;  ///< By link.
};

class JobMeter {
public:
    JobMeter(const LoadModel& model, const Lfts& lfts, std::span<const Job> jobs)
        : model_(model),
          fabric_(model.fabric),
          lfts_(lfts),
          jobs_(jobs),
          paces_(jobs.size()),
          flows_(fabric_.link_count()),
          exchanges_(fabric_.link_count()),
          last_job_(fabric_.link_count(), jobs.size()) {}

    std::vector<JobPace> run() && {
        std::vector<bool> arrives;
        for (job_ = 0; job_ < jobs_.size(); ++job_) {
            load_own_links();
            arrives.push_back(load_routes());
        }
        for (std::size_t job = 0; job < jobs_.size(); ++job) {
            JobPace& pace = paces_[job];
            std::ranges::sort(pace.links);
            pace.flows = arrives[job] ? flows_.pace_of(job, pace.links) : Pace{0};
            pace.all_to_all = arrives[job] ? exchanges_.pace_of(job, pace.links) : Pace{0};
        }
        return std::move(paces_);
    }

private:
    void add(LinkIndex link, double of_flows, double of_exchange) {
        const double slowness =
            model_.ignore_speeds ? 1 : jobs_[job_].gigabits / fabric_.links()[link].gigabits;
        flows_.add(job_, link, slowness * of_flows);
        exchanges_.add(job_, link, slowness * of_exchange);
        if (std::exchange(last_job_[link], job_) != job_) paces_[job_].links.push_back(link);
    }

    /// A host's cable counts in its busier direction.
    void load_own_links() {
        std::map<EndpointIndex, std::pair<double, double>> sent_and_received;
        for (const auto& [source, destination, share] : jobs_[job_].flows) {
            if (source == destination) continue;
            sent_and_received[source].first += share;
            sent_and_received[destination].second += share;
        }
        for (const auto& [port, shares] : sent_and_received)
            add(fabric_.link_to(port), std::max(shares.first, shares.second), 0);
        for (const Exchange& exchange : jobs_[job_].exchanges) {
            for (const EndpointIndex port : exchange.senders) add(fabric_.link_to(port), 0, 1);
        }
    }

    bool load_routes() {
        const JobParcels traffic(fabric_, jobs_[job_]);
        std::vector<Parcel> parcels;
        bool arrives = true;
        for (const JobParcels::Receiver& receiver : traffic.receivers()) {
            traffic.list(receiver, parcels);
            for (const Parcel& parcel : parcels) arrives &= send(parcel, receiver.port);
        }
        return arrives;
    }

    bool send(const Parcel& parcel, EndpointIndex receiver) {
        const Lid lid = model_.lids.block(receiver).base;
        SwitchIndex at = parcel.source;
        for (SwitchIndex hops = 0; hops < fabric_.switch_count(); ++hops) {
            const Link& link = fabric_.link_at(at, lfts_.entry(at, lid));
            if (!link.leads_to_switch()) return link.peer_endpoint == receiver;
            add(fabric_.link_index(at, link.port), parcel.of_flows, parcel.of_exchange);
            at = link.peer_switch;
        }
        return false;
    }

    const LoadModel& model_;
    const Fabric& fabric_;
    const Lfts& lfts_;
    std::span<const Job> jobs_;
    std::vector<JobPace> paces_;
    PatternLoads flows_;
    PatternLoads exchanges_;
    std::vector<std::size_t> last_job_;  ///< By link.
    std::size_t job_ = 0;
};

}  // namespace

std::vector<JobPace> measure_jobs(const LoadModel& model, const Lfts& lfts,
                                  std::span<const Job> jobs) {
    return JobMeter(model, lfts, jobs).run();
}

double mean_pace(std::span<const Job> jobs, std::span<const JobPace> paces,
                 Pace JobPace::*pattern) {
    double sum = 0;
    double nodes = 0;
    for (std::size_t job = 0; job < jobs.size(); ++job) {
        sum += jobs[job].node_count * (paces[job].*pattern).share;
        nodes += jobs[job].node_count;
    }
    return nodes > 0 ? sum / nodes : 1;
}

std::string describe_limit(const Fabric& fabric, std::span<const Job> jobs, const Pace& pace) {
    if (pace.limits.empty()) return pace.share == 0 ? "routes that do not arrive" : "";
    std::string text = fmt::format("{} at {}", cable_name(fabric, pace.limits.front()),
                                   to_string(fabric.links()[pace.limits.front()].rate));
    if (pace.limits.size() > 1) text += fmt::format(", and {} more", pace.limits.size() - 1);
    std::vector<std::string> names;
    for (const std::size_t rival :
         std::span(pace.rivals).first(std::min(pace.rivals.size(), most_rivals_named)))
        names.push_back(quote(jobs[rival].name));
    if (pace.rivals.size() > names.size()) names.emplace_back("others");
    return names.empty() ? text : fmt::format("{}; shared with {}", text, fmt::join(names, ", "));
}

}  // namespace ibweave
