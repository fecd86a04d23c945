// Chooses routes for jobs that make none of them slower.
//
// Idea. The search goes by prices, which only stand in for the pace. So the model then compares each
// job with what it had. One that has lost counts for more in a further short search. If that does
// not help, it gets its old routes back, and if it is still slower, so does each LID whose new
// routes cross its links.
//
// Invariant. In the last step, LIDs only ever go back. A job whose own have, and whose links no new
// route crosses, is as fast as before. So it ends with no loser, at the worst with the old tables.
//
// Cost. The search, and a run of the model for each attempt.

#include "jobs/job_balancer.hpp"

#include "jobs/kept_routes.hpp"
#include "support/sequences.hpp"
#include "support/stopwatch.hpp"

namespace ibweave {

float tune(const char* name, float otherwise);
const Effort quick_effort{unsigned(tune("QR", 4)), std::uint64_t(tune("QP", 3e5F)), tune("QH", 0), unsigned(tune("QS", 8))};
const Effort thorough_effort{unsigned(tune("TR", 200)), std::uint64_t(tune("TP", 20e6F)), tune("TH", 9), unsigned(tune("TS", 32))};

namespace {

constexpr unsigned attempts_to_help_losers = 8;
constexpr unsigned attempts_with_new_routes_for_one_that_loses_alone = 1;
constexpr unsigned attempts_with_new_routes_for_one_that_loses_to_others = 4;
constexpr float weight_of_a_loser = 3;
constexpr float weight_of_a_second_setback = 10;
constexpr float weight_of_a_forbidden_setback = 1e6;
constexpr unsigned share_of_effort_for_an_attempt = 16;
constexpr double least_gain_worth_new_routes = 1.001;

class JobBalancer {
public:
    JobBalancer(const JobTraffic& traffic, LegalSteps& steps, const Lfts& start,
                std::vector<std::uint32_t> moving)
        : traffic_(traffic),
          start_(start),
          lfts_(start.overlay()),
          moving_(std::move(moving)),
          links_(bottlenecks_of(traffic.model())),
          footprints_(trace_footprints(traffic, start)),
          before_(shares_of_jobs(traffic, links_, footprints_)),
          search_(traffic, steps, start, lfts_, footprints_, before_) {}

    BalancedJobs run(const Lfts& base, const Effort& effort) && {
        const std::vector<std::uint32_t> moved = moving_;
        // With no noise, a search could not undo a setback that it had allowed.
        for (const std::uint32_t job : std::span(moved).first(effort.heat == 0 ? moved.size() : 0))
            search_.set_weights(job, {traffic_.weight(job), weight_of_a_forbidden_setback});
        search_.run(moving_, effort);
        const Effort of_an_attempt{std::max(2U, effort.rounds / share_of_effort_for_an_attempt),
                                   effort.prices / share_of_effort_for_an_attempt, 0, effort.first_steps};
        std::vector<Loser> losers = find_losers();
        for (unsigned attempt = 1; attempt <= attempts_to_help_losers && !losers.empty(); ++attempt) {
            for (const Loser& loser : losers) help(loser, attempt);
            search_.run(moving_, of_an_attempt);
            losers = find_losers();
        }
        if (tune("W", 0) > 0 && !losers.empty()) fprintf(stderr, "FALLBACK %zu\n", losers.size());
        for (; !losers.empty(); losers = find_losers()) {
            for (const Loser& loser : losers) undo_the_harm_to(loser.job);
        }
        const double gain = find_gain();
        if (gain < least_gain_worth_new_routes) return {start_.overlay()};
        for (const std::uint32_t job : moved) clear_unused_entries(job, base);
        return {std::move(lfts_), gain};
    }

private:
    struct Loser {
        std::uint32_t job;
        bool loses_alone;
    };

    static bool has_lost_alone(const JobShares& before, const JobShares& after) {
        const auto holds = [](double had, double has) { return has >= (1 - tolerated_loss) * had; };
        return !std::ranges::equal(before.alone.values, after.alone.values, holds) ||
               !std::ranges::equal(before.alone_in_layouts, after.alone_in_layouts, holds);
    }

    static bool has_lost_together(const JobShares& before, const JobShares& after) {
        return std::ranges::any_of(job_patterns, [&](JobPattern pattern) {
            const double loss = has_phases(pattern) ? tolerated_sampled_loss : tolerated_loss;
            return after.together[pattern] < (1 - loss) * before.together[pattern];
        });
    }

    std::vector<Loser> find_losers() {
        after_ = shares_of_jobs(traffic_, links_, footprints_);
        std::vector<Loser> losers;
        for (std::uint32_t job = 0; job < traffic_.size(); ++job) {
            const bool loses_alone = has_lost_alone(before_[job], after_[job]);
            if (loses_alone ||
                (has_lost_together(before_[job], after_[job]) && !yields_to_another(job)))
                losers.push_back({job, loses_alone});
        }
        if (tune("V", 0) > 0) {
            fprintf(stderr, "gain %.3f losers", find_gain());
            for (auto l : losers) {
                fprintf(stderr, " %u(n%u", l.job, traffic_[l.job].job().node_count);
                for (auto p : job_patterns) {
                    if (after_[l.job].alone[p] < .98 * before_[l.job].alone[p]) fprintf(stderr, " A%d:%.2f>%.2f", int(p), before_[l.job].alone[p], after_[l.job].alone[p]);
                    else if (after_[l.job].together[p] < .98 * before_[l.job].together[p]) fprintf(stderr, " T%d:%.2f>%.2f", int(p), before_[l.job].together[p], after_[l.job].together[p]);
                }
                fprintf(stderr, ")");
            }
            fprintf(stderr, "\n");
        }
        return losers;
    }

    /// Whether it shares a link with a heavier job.
    bool yields_to_another(std::uint32_t job) const {
        for (std::uint32_t other = 0; other < traffic_.size(); ++other) {
            if (traffic_.weight(other) <= traffic_.weight(job)) continue;
            const std::vector<bool> is_its = links_of(other);
            if (std::ranges::any_of(footprints_[job].uses(),
                                    [&](const JobFootprint::Use& use) { return is_its[use.link]; }))
                return true;
        }
        return false;
    }

    std::vector<bool> links_of(std::uint32_t job) const {
        std::vector<bool> is_its(links_.size());
        for (const JobFootprint::Use& use : footprints_[job].uses()) is_its[use.link] = true;
        return is_its;
    }

    /// Of the jobs' mean pace, by nodes and weights, in the pattern that gains the most.
    double find_gain() const {
        double most = 0;
        for (const JobPattern pattern : job_patterns) {
            double before = 0;
            double after = 0;
            for (std::uint32_t job = 0; job < traffic_.size(); ++job) {
                const double weight = traffic_[job].job().node_count * double{traffic_.weight(job)};
                before += weight * before_[job].together[pattern];
                after += weight * after_[job].together[pattern];
            }
            most = std::max(most, after / before);
        }
        return most;
    }

    void help(const Loser& loser, unsigned attempt) {
        auto [shared, setback] = search_.weights(loser.job);
        if (!loser.loses_alone) {
            shared *= weight_of_a_loser;
            if (attempt > attempts_with_new_routes_for_one_that_loses_to_others &&
                std::erase(moving_, loser.job) > 0)
                take_back(changed_lids_of(loser.job));
        } else if (attempt <= attempts_with_new_routes_for_one_that_loses_alone) {
            setback *= weight_of_a_second_setback;
        } else {
            take_back(changed_lids_of(loser.job));
            setback = weight_of_a_forbidden_setback;
        }
        search_.set_weights(loser.job, {shared, setback});
    }

    std::vector<Lid> changed_lids_of(std::uint32_t job) const {
        std::vector<Lid> lids;
        for (const JobParcels::Receiver& receiver : traffic_[job].receivers()) {
            if (is_changed(receiver.lid)) lids.push_back(receiver.lid);
        }
        return lids;
    }

    bool is_changed(Lid lid) const { return !are_equal(lfts_.column(lid), start_.column(lid)); }

    void undo_the_harm_to(std::uint32_t loser) {
        std::vector<Lid> lids = changed_lids_of(loser);
        if (lids.empty()) lids = changed_lids_that_cross(links_of(loser));
        take_back(lids);
    }

    std::vector<Lid> changed_lids_that_cross(const std::vector<bool>& links) const {
        std::vector<Lid> lids;
        for (std::uint32_t job = 0; job < traffic_.size(); ++job) {
            if (changed_lids_of(job).empty()) continue;
            traffic_.for_each_lid(job, JobParcels::Shifts::LeftOut, [&](auto& to, auto parcels) {
                bool crosses = false;
                for (const Parcel& parcel : parcels)
                    follow_route(traffic_.model().fabric, std::as_const(lfts_).column(to.lid),
                                 parcel.source, to.port,
                                 [&](LinkIndex link) { crosses |= links[link]; });
                if (crosses && is_changed(to.lid)) lids.push_back(to.lid);
            });
        }
        return lids;
    }

    void take_back(std::span<const Lid> lids) {
        std::vector<std::uint32_t> jobs;
        for (const Lid lid : lids) {
            std::ranges::copy(start_.column(lid), lfts_.column(lid).begin());
            for (const JobTraffic::User user : traffic_.users(lid)) jobs.push_back(user.job);
        }
        sort_and_drop_repeats(jobs);
        for (const std::uint32_t job : jobs) search_.trace_again(job);
    }

    void clear_unused_entries(std::uint32_t job, const Lfts& base) {
        for (const Lid lid : changed_lids_of(job))
            clear_entries_off_routes(traffic_, lid, base.column(lid), lfts_.column(lid));
    }

    const JobTraffic& traffic_;
    const Lfts& start_;
    Lfts lfts_;
    std::vector<std::uint32_t> moving_;
    std::vector<Bottleneck> links_;
    std::vector<JobFootprint> footprints_;
    std::vector<JobShares> before_;
    std::vector<JobShares> after_;
    JobSearch search_;
};

}  // namespace

BalancedJobs balance_jobs(const JobTraffic& traffic, LegalSteps& steps, const Lfts& base,
                          const Lfts& start, std::vector<std::uint32_t> moving,
                          const Effort& effort) {
    if (moving.empty()) return {start.overlay()};
    Stopwatch w; JobBalancer b(traffic, steps, start, std::move(moving)); double t0 = w.lap();
    auto r = std::move(b).run(base, effort); if (tune("T", 0) > 0) fprintf(stderr, "setup %.1f run %.1f\n", t0 * 1e3, w.lap() * 1e3); return r;
}

}  // namespace ibweave
