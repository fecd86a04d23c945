// Takes the routes of jobs round lost cables, which cannot wait for a search.
//
// Idea. Only a few entries can have gone bad, and the parcels that they break are found by looking
// upstream of them. Those parcels leave the links. Each bad switch then takes the legal step whose
// way on is cheapest for them, and what no job passes any more goes back to the engine's entry.
//
// Invariant. As in job_balancer.cpp, only entries on a job's routes differ from the base, and all
// are legal steps. So the next sweep changes none of them.
//
// Cost. A look at the ports of each switch upstream of a change, and a walk along each legal way
// from a bad switch. Neither grows with the jobs that the fault does not touch.

#include "jobs/running_jobs.hpp"

#include <limits>

#include "support/sequences.hpp"

namespace ibweave {

class RunningJobs::Mender {
public:
    Mender(const RunningJobs& running, const UpDownContext& updown, const Lfts& repaired,
           std::span<const LinkIndex> lost)
        : running_(running),
          fabric_(running.model_.fabric),
          updown_(updown),
          repaired_(repaired),
          lost_(lost),
          lfts_(running.installed_.overlay()),
          loads_(running.loads_) {}

    Lfts run() && {
        const std::vector<bool> is_hit = find_lids_hit();
        for (Lid lid{1}; lid <= lfts_.highest_lid(); lid = lid + 1) {
            if (!is_hit[number(lid)] &&
                are_equal(running_.base_.column(lid), repaired_.column(lid)))
                continue;
            if (running_.users_[number(lid)].empty())
                std::ranges::copy(repaired_.column(lid), lfts_.column(lid).begin());
            else
                mend(lid);
        }
        return std::move(lfts_);
    }

private:
    struct Broken {
        const WeightedJob* job;
        Parcel parcel;
        SwitchIndex at;  ///< The first bad switch on its route.
    };

    /// By LID: whether a job's own entries may have gone bad.
    std::vector<bool> find_lids_hit() const {
        std::vector<bool> is_hit(running_.users_.size());
        for (const LinkIndex index : lost_) {
            const Link& link = fabric_.links()[index];
            for (const Lid lid : lids_by_port(running_.installed_, link.owner, link.port))
                is_hit[number(lid)] = true;
        }
        for (const Target& target : updown_.targets) {
            if (!has_other_steps(target.at)) continue;
            for (const Lid lid : target.base_lids) is_hit[number(lid)] = true;
        }
        return is_hit;
    }

    bool has_other_steps(SwitchIndex target) const {
        return std::ranges::binary_search(updown_.changed_targets, target);
    }

    void mend(Lid lid) {
        lid_ = lid;
        target_ = fabric_.endpoints()[running_.model_.lids.owner(lid)].attached_switch;
        const std::span<const Port> base = repaired_.column(lid);
        column_ = lfts_.column(lid);
        find_bad_entries();
        broken_.clear();
        for (const SwitchIndex at : bad_) find_parcels_upstream(at, at);
        for (const Broken& some : broken_) add_load(some, -1);
        for (const SwitchIndex at : bad_) column_[at] = base[at];
        for (auto first = broken_.begin(); first != broken_.end();) {
            const auto end = std::find_if(first, broken_.end(),
                                          [&](const Broken& some) { return some.at != first->at; });
            reroute({first, end});
            first = end;
        }
        for (const SwitchIndex at : touched_) {
            if (column_[at] != base[at] && !carries_a_job(at)) column_[at] = base[at];
        }
    }

    /// Lists them nearest first, so that each chooses after those on its way.
    void find_bad_entries() {
        touched_.clear();
        const auto touch = [&](SwitchIndex at) { touched_.push_back(at); };
        const std::span<const Port> old_base = running_.base_.column(lid_);
        for_each_difference(old_base, repaired_.column(lid_), touch);
        if (has_other_steps(target_)) for_each_difference(old_base, column_, touch);
        for (const LinkIndex link : lost_) touch(fabric_.links()[link].owner);
        sort_and_drop_repeats(touched_);

        const AllowedSteps allowed = updown_.paths.allowed(target_);
        bad_.clear();
        std::ranges::copy_if(touched_, std::back_inserter(bad_),
                             [&](SwitchIndex at) { return !is_legal(at); });
        std::ranges::sort(bad_, {},
                          [&](SwitchIndex at) { return std::pair(allowed.distance(at), at); });
    }

    bool is_legal(SwitchIndex at) const {
        const SwitchIndex next = updown_.peer[link_from(at)];
        return at == target_ ||
               (next != no_index && updown_.paths.allowed(target_).allows(at, next));
    }

    LinkIndex link_from(SwitchIndex at) const { return fabric_.link_index(at, column_[at]); }

    /// Whether `test` is true of a switch whose entry leads to `at`.
    template <typename Test>
    bool any_feeder(SwitchIndex at, Test test) const {
        return std::ranges::any_of(fabric_.links_of(at), [&](const Link& link) {
            return link.leads_to_switch() && column_[link.peer_switch] == link.peer_port &&
                   test(link.peer_switch);
        });
    }

    /// Calls `visit(job, parcel)` for each that starts at `source`.
    template <typename Visit>
    void for_each_parcel(SwitchIndex source, Visit visit) const {
        if (fabric_.hosts_on(source) == 0) return;
        for (const User user : running_.users_[number(lid_)]) {
            const WeightedJob& job = running_.jobs_[user.job];
            const Parcel parcel = job.parcels.from(source, job.parcels.receivers()[user.receiver]);
            if (parcel.of_flows > 0 || parcel.of_exchange > 0) visit(job, parcel);
        }
    }

    void find_parcels_upstream(SwitchIndex at, SwitchIndex bad) {
        for_each_parcel(at, [&](const WeightedJob& job, const Parcel& parcel) {
            broken_.push_back({&job, parcel, bad});
        });
        any_feeder(at, [&](SwitchIndex feeder) {
            if (is_legal(feeder)) find_parcels_upstream(feeder, bad);
            return false;
        });
    }

    bool carries_a_job(SwitchIndex at) const {
        bool is_a_source = false;
        for_each_parcel(at, [&](const WeightedJob&, const Parcel&) { is_a_source = true; });
        return is_a_source ||
               any_feeder(at, [&](SwitchIndex feeder) { return carries_a_job(feeder); });
    }

    float rate_of(const Broken& some) const {
        return gigabits_of(some.job->parcels.job(), running_.model_);
    }

    /// The switches that a parcel leaves may have to go back to the base.
    void add_load(const Broken& some, float sign) {
        for (SwitchIndex at = some.parcel.source; at != target_;) {
            const LinkIndex link = link_from(at);
            loads_[link].add(sign * rate_of(some), some.job->weight, some.parcel);
            if (sign < 0) touched_.push_back(at);
            at = fabric_.links()[link].peer_switch;
        }
    }

    /// All of them meet the same bad switch first.
    void reroute(std::span<const Broken> parcels) {
        Demand demand;
        for (const Broken& some : parcels) {
            demand.flows += rate_of(some) * some.parcel.of_flows;
            demand.exchanges += rate_of(some) * some.parcel.of_exchange;
            demand.weight = std::max(demand.weight, some.job->weight);
        }
        const SwitchIndex at = parcels.front().at;
        const AllowedSteps allowed = updown_.paths.allowed(target_);
        float least = price_from(link_from(at), demand, std::numeric_limits<float>::infinity());
        for (const Link& link : fabric_.links_of(at)) {
            const LinkIndex step = fabric_.link_index(at, link.port);
            if (updown_.peer[step] == no_index || !allowed.allows(at, link.peer_switch)) continue;
            if (const float price = price_from(step, demand, least); price < least) {
                least = price;
                column_[at] = link.port;
            }
        }
        for (const Broken& some : parcels) add_load(some, 1);
    }

    struct Demand {
        float flows = 0;
        float exchanges = 0;
        float weight = 1;
    };

    /// Stops counting once the price reaches `limit`.
    float price_from(LinkIndex link, Demand demand, float limit) const {
        for (float price = 0;; link = link_from(updown_.peer[link])) {
            const LinkLoad& load = loads_[link];
            price += load.price_of(demand.flows * load.per_gigabit,
                                   demand.exchanges * load.per_gigabit, demand.weight);
            if (price >= limit || updown_.peer[link] == target_) return price;
        }
    }

    const RunningJobs& running_;
    const Fabric& fabric_;  ///< With the lost cables.
    const UpDownContext& updown_;
    const Lfts& repaired_;
    std::span<const LinkIndex> lost_;
    Lfts lfts_;
    std::vector<LinkLoad> loads_;

    // For the LID that is being mended.
    Lid lid_ = no_lid;
    SwitchIndex target_ = no_index;
    std::span<Port> column_;
    std::vector<SwitchIndex> touched_;  ///< Their entries may differ from the base for no job.
    std::vector<SwitchIndex> bad_;
    std::vector<Broken> broken_;  ///< In the order of `bad_`.
};

RunningJobs::RunningJobs(const LoadModel& model, std::span<const Job> jobs, const Lfts& base,
                         const Lfts& installed)
    : model_(model),
      base_(base),
      installed_(installed),
      jobs_(jobs_to_route(model.fabric, jobs)),
      users_(number(installed.highest_lid()) + 1),
      loads_(idle_links(model)) {
    for (std::uint32_t job = 0; job < jobs_.size(); ++job) {
        const auto receivers = jobs_[job].parcels.receivers();
        for (std::uint32_t receiver = 0; receiver < receivers.size(); ++receiver) {
            const Lid lid = model.lids.block(receivers[receiver].port).base;
            if (lid == no_lid) continue;
            users_[number(lid)].push_back({job, receiver});
            count_loads(jobs_[job], receivers[receiver], installed.column(lid));
        }
    }
}

void RunningJobs::count_loads(const WeightedJob& job, const JobParcels::Receiver& receiver,
                              std::span<const Port> column) {
    const Fabric& fabric = model_.fabric;
    const float rate = gigabits_of(job.parcels.job(), model_);
    std::vector<Parcel> parcels;
    job.parcels.list(receiver, parcels);
    for (const Parcel& parcel : parcels) {
        for (SwitchIndex at = parcel.source; fabric.link_at(at, column[at]).leads_to_switch();
             at = fabric.link_at(at, column[at]).peer_switch)
            loads_[fabric.link_index(at, column[at])].add(rate, job.weight, parcel);
    }
}

Lfts RunningJobs::mend(const UpDownContext& updown, const Lfts& repaired,
                       std::span<const LinkIndex> lost) const {
    return Mender(*this, updown, repaired, lost).run();
}

}  // namespace ibweave
