// Chooses routes for jobs that make none of them slower.
//
// Idea. The search goes by prices, which only stand in for the pace. So the model then compares
// each job with what it had. One that has lost counts for more in a further short search, and later
// gets its old routes back. If that is not enough, so does each LID whose new routes cross its
// links. That makes further losers. If it costs much, all begins again with other noise, and at
// last with no aim but the rings and the trees.
//
// Invariant. A job whose own LIDs have gone back, and whose links no new route crosses, is as fast
// as before. So to take LIDs back ends with no loser, at the worst with the old tables.
//
// Cost. The search, and a run of the model for each attempt.

#include "jobs/job_balancer.hpp"

#include "jobs/job_verdict.hpp"
#include "jobs/kept_routes.hpp"
#include "jobs/rail_copies.hpp"
#include "support/sequences.hpp"

namespace ibweave {

namespace {

constexpr unsigned attempts_to_help_losers = 16;
constexpr unsigned share_of_effort_for_an_attempt = 16;

// The attempts in which a job that loses alone, or among the others, keeps its new routes.
constexpr unsigned chances_alone = 3;
constexpr unsigned chances_among_others = 4;
constexpr unsigned chances_with_mended_rings = 6;
constexpr std::uint64_t prices_to_mend_rings = 100'000;

/// After these, a running job may hand back a part of what job routes have gained it.
constexpr unsigned attempts_to_keep_all_gains = 1;

constexpr unsigned searches_with_noise = 3;
constexpr double loss_worth_another_search = 1.05;

constexpr float weight_of_a_loser = 3;
constexpr float most_weight_of_a_loser = 1000;
constexpr float weight_of_a_setback_without_noise = 40;
constexpr float weight_of_a_second_setback = 5;
constexpr float weight_of_a_forbidden_setback = 1e6;

JobEffort effort_of_an_attempt(const JobEffort& whole) {
    return {std::max(std::min(2U, whole.rounds), whole.rounds / share_of_effort_for_an_attempt),
            whole.prices / share_of_effort_for_an_attempt, 0};
}

class JobBalancer {
public:
    JobBalancer(const JobTask& task, unsigned seed)
        : task_(task),
          traffic_(task.traffic),
          start_(task.start),
          lfts_(start_.overlay()),
          moving_(task.moving.begin(), task.moving.end()),
          footprints_(trace_footprints(traffic_, start_)),
          verdict_(traffic_, footprints_),
          search_(traffic_, task.steps, start_, lfts_, footprints_, verdict_.before(), seed),
          seed_(seed) {}

    /// The gain before any loser was helped.
    double gain_in_sight() const { return gain_in_sight_; }

    BalancedJobs run(const JobEffort& effort) {
        if (task_.draft != nullptr) adopt(*task_.draft);
        // With no noise, a search can hardly undo a setback that it has allowed.
        if (effort.heat == 0) raise_setbacks_to(weight_of_a_setback_without_noise);
        if (task_.twins != nullptr && effort.rounds > 0)
            search_one_rail_for_all(*task_.twins, effort);
        else
            search_.run(moving_, effort);
        verdict_.judge(footprints_);
        gain_in_sight_ = verdict_.gain();
        for (unsigned attempt = 1; attempt <= attempts_to_help_losers; ++attempt)
            help_losers(attempt, effort);
        while (undo_the_harm_to_losers()) verdict_.judge(footprints_);
        if (!verdict_.losers().empty() || !verdict_.favours_the_new_routes())
            return {start_.overlay()};
        for (const std::uint32_t job : task_.moving) {
            for (const Lid lid : changed_lids_of(job))
                clear_entries_off_routes(traffic_, lid, task_.base.column(lid), lfts_.column(lid));
        }
        return {std::move(lfts_), verdict_.gain()};
    }

private:
    void adopt(const Lfts& draft) {
        const std::vector<Lid> lids = lids_of_the_moving();
        for (const Lid lid : lids) lfts_.take_column(lid, draft);
        trace_users_of(lids);
    }

    void search_one_rail_for_all(const TwinRails& twins, const JobEffort& effort) {
        const JobTraffic first(traffic_,
                               [&](auto port) { return twins.model_of(port) != no_index; });
        std::vector<JobFootprint> footprints = trace_footprints(first, lfts_);
        JobSearch search(first, task_.steps, start_, lfts_, footprints, verdict_.before(), seed_);
        for (const std::uint32_t job : moving_) search.set_weights(job, search_.weights(job));
        search.shun(twins.unmatched_links());
        // Only a search with noise can put to use what the twins would have cost.
        const std::uint64_t prices =
            effort.heat > 0 ? effort.prices : effort.prices / (1 + twins.count());
        search.run(moving_, {effort.rounds, prices, effort.heat});
        std::vector<bool> left = copy_to_twin_rails(traffic_, twins, task_.steps, moving_, lfts_);
        trace_users_of(lids_of_the_moving());
        search_.run(moving_, effort_of_an_attempt(effort), std::move(left));
    }

    void help_losers(unsigned attempt, const JobEffort& effort) {
        if (attempt == attempts_to_keep_all_gains + 1 && !verdict_.losers().empty())
            verdict_.settle_for(trace_footprints(traffic_, task_.base), footprints_);
        if (verdict_.losers().empty()) return;
        // Or else those that make way for a loser would be the next.
        if (attempt == chances_alone + 1) raise_setbacks_to(weight_of_a_forbidden_setback);
        std::vector<bool> their_links(traffic_.model().fabric.link_count());
        for (const JobVerdict::Loser& loser : verdict_.losers()) {
            help(loser, attempt);
            mark_links_of(loser.job, their_links);
        }
        search_.run(moving_, effort_of_an_attempt(effort), std::move(their_links));
        verdict_.judge(footprints_);
    }

    void raise_setbacks_to(float weight) {
        for (const std::uint32_t job : moving_)
            search_.set_weights(job, {search_.weights(job).shared, weight});
    }

    void help(const JobVerdict::Loser& loser, unsigned attempt) {
        auto [shared, setback] = search_.weights(loser.job);
        if (!loser.loses_alone) {
            shared = std::min(weight_of_a_loser * shared, most_weight_of_a_loser);
            if (attempt > chances_among_others) pin(loser.job, attempt);
        } else if (attempt <= chances_alone) {
            setback *= weight_of_a_second_setback;
        } else {
            take_back(changed_lids_of(loser.job));
        }
        search_.set_weights(loser.job, {shared, setback});
    }

    /// At first it may still mend its rings and trees. That takes few moves, but can unsettle a
    /// crowded fabric, so a search that is tried again goes without.
    void pin(std::uint32_t job, unsigned attempt) {
        const bool was_moving = std::erase(moving_, job) > 0;
        const bool may_mend = seed_ == 1 && attempt <= chances_with_mended_rings;
        if (was_moving || !may_mend) take_back(changed_lids_of(job));
        if (was_moving && may_mend)
            search_.run(std::array{job}, {.rounds = 0, .prices = prices_to_mend_rings, .heat = 0});
    }

    void mark_links_of(std::uint32_t job, std::vector<bool>& links) const {
        for (const JobFootprint::Use& use : footprints_[job].uses()) links[use.link] = true;
    }

    /// False if there is nothing to undo.
    bool undo_the_harm_to_losers() {
        bool has_undone = false;
        for (const JobVerdict::Loser& loser : verdict_.losers()) {
            std::vector<Lid> lids = changed_lids_of(loser.job);
            if (lids.empty()) lids = changed_lids_that_cross(loser.job);
            take_back(lids);
            has_undone |= !lids.empty();
        }
        return has_undone;
    }

    bool is_changed(Lid lid) const { return !are_equal(lfts_.column(lid), start_.column(lid)); }

    std::vector<Lid> lids_of_the_moving() const {
        std::vector<Lid> lids;
        for (const std::uint32_t job : moving_) {
            for (const JobParcels::Receiver& to : traffic_[job].receivers()) lids.push_back(to.lid);
        }
        return lids;
    }

    std::vector<Lid> changed_lids_of(std::uint32_t job) const {
        std::vector<Lid> lids;
        for (const JobParcels::Receiver& receiver : traffic_[job].receivers()) {
            if (is_changed(receiver.lid)) lids.push_back(receiver.lid);
        }
        return lids;
    }

    std::vector<Lid> changed_lids_that_cross(std::uint32_t loser) const {
        const Fabric& fabric = traffic_.model().fabric;
        std::vector<bool> is_its(fabric.link_count());
        mark_links_of(loser, is_its);
        std::vector<Lid> lids;
        for (std::uint32_t job = 0; job < traffic_.size(); ++job) {
            if (changed_lids_of(job).empty()) continue;
            traffic_.for_each_lid(job, JobParcels::Shifts::LeftOut, [&](auto& to, auto parcels) {
                bool crosses = false;
                for (const Parcel& parcel : parcels)
                    follow_route(fabric, lfts_.column(to.lid), parcel.source, to.port,
                                 [&](LinkIndex link) { crosses |= is_its[link]; });
                if (crosses && is_changed(to.lid)) lids.push_back(to.lid);
            });
        }
        return lids;
    }

    void take_back(std::span<const Lid> lids) {
        for (const Lid lid : lids) lfts_.take_column(lid, start_);
        trace_users_of(lids);
    }

    void trace_users_of(std::span<const Lid> lids) {
        std::vector<std::uint32_t> jobs;
        for (const Lid lid : lids) {
            for (const JobTraffic::User user : traffic_.users(lid)) jobs.push_back(user.job);
        }
        sort_and_drop_repeats(jobs);
        for (const std::uint32_t job : jobs) search_.trace_again(job);
    }

    const JobTask& task_;
    const JobTraffic& traffic_;
    const Lfts& start_;
    Lfts lfts_;
    std::vector<std::uint32_t> moving_;
    std::vector<JobFootprint> footprints_;
    JobVerdict verdict_;
    JobSearch search_;
    unsigned seed_;  ///< 1 for the first search.
    double gain_in_sight_ = 1;
};

}  // namespace

BalancedJobs balance_jobs(const JobTask& task, const JobEffort& effort) {
    BalancedJobs best{task.start.overlay()};
    if (task.moving.empty()) return best;
    std::vector<JobEffort> efforts(effort.heat > 0 ? searches_with_noise : 1, effort);
    efforts.push_back({.rounds = 0, .prices = effort.prices, .heat = 0});
    for (unsigned index = 0; index < efforts.size(); ++index) {
        JobBalancer balancer(task, index + 1);
        if (BalancedJobs found = balancer.run(efforts[index]); index == 0 || found.gain > best.gain)
            best = std::move(found);
        if (balancer.gain_in_sight() < loss_worth_another_search * best.gain) break;
    }
    return best;
}

}  // namespace ibweave
