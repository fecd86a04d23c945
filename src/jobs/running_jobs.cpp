// Takes the routes of jobs round lost cables, which cannot wait for a search.
//
// Idea. Only a few entries can have gone bad, and the parcels that they break are found by looking
// upstream of them. Those parcels leave the links. Each bad switch then takes the legal step whose
// way on is cheapest for them, and what no job passes any more goes back to the engine's entry.
//
// Invariant. All entries are legal steps. So the next sweep changes none of them.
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
          traffic_(*running.traffic_),
          fabric_(traffic_.model().fabric),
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
            if (traffic_.users(lid).empty())
                std::ranges::copy(repaired_.column(lid), lfts_.column(lid).begin());
            else
                mend(lid);
        }
        return std::move(lfts_);
    }

private:
    struct Broken {
        std::uint32_t job;
        Parcel parcel;
        SwitchIndex at = no_index;  ///< The first bad switch on its route.
    };

    /// By LID: whether a job's own entries may have gone bad.
    std::vector<bool> find_lids_hit() const {
        std::vector<bool> is_hit(number(lfts_.highest_lid()) + 1);
        for (const LinkIndex index : lost_) {
            const Link& link = fabric_.links()[index];
            for (const Lid lid : lids_by_port(running_.installed_, link.owner, link.port))
                is_hit[number(lid)] = true;
        }
        const LidMap& lids = traffic_.model().lids;
        for (const Target& target : updown_.targets) {
            if (!has_other_steps(target.at)) continue;
            for (const Lid lid : target.base_lids)
                std::fill_n(is_hit.begin() + number(lid), lids.block(lids.owner(lid)).size, true);
        }
        return is_hit;
    }

    bool has_other_steps(SwitchIndex target) const {
        return std::ranges::binary_search(updown_.changed_targets, target);
    }

    void mend(Lid lid) {
        lid_ = lid;
        target_ = fabric_.endpoints()[traffic_.model().lids.owner(lid)].attached_switch;
        const std::span<const Port> base = repaired_.column(lid);
        column_ = lfts_.column(lid);
        find_bad_entries();
        list_parcels();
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

    void list_parcels() {
        parcels_.clear();
        for (const auto [job, receiver] : traffic_.users(lid_)) {
            if (!traffic_.is_routed(job)) continue;
            traffic_[job].list(*receiver, listed_, JobParcels::Shifts::LeftOut);
            for (const Parcel& parcel : listed_.parcels) parcels_.push_back({job, parcel});
        }
        if (!std::ranges::is_sorted(parcels_, {}, source_of))
            std::ranges::stable_sort(parcels_, {}, source_of);
    }

    static SwitchIndex source_of(const Broken& some) { return some.parcel.source; }

    void find_parcels_upstream(SwitchIndex at, SwitchIndex bad) {
        for (auto some = std::ranges::lower_bound(parcels_, at, {}, source_of);
             some != parcels_.end() && source_of(*some) == at; ++some)
            broken_.push_back({some->job, some->parcel, bad});
        any_feeder(at, [&](SwitchIndex feeder) {
            if (is_legal(feeder)) find_parcels_upstream(feeder, bad);
            return false;
        });
    }

    bool carries_a_job(SwitchIndex at) const {
        return std::ranges::binary_search(parcels_, at, {}, source_of) ||
               any_feeder(at, [&](SwitchIndex feeder) { return carries_a_job(feeder); });
    }

    /// The switches that a parcel leaves may have to go back to the base.
    void add_load(const Broken& some, float sign) {
        for (SwitchIndex at = some.parcel.source; at != target_;) {
            const LinkIndex link = link_from(at);
            loads_[link].add(some.parcel.amounts, sign * traffic_[some.job].gigabits(),
                             traffic_.weight(some.job));
            if (sign < 0) touched_.push_back(at);
            at = fabric_.links()[link].peer_switch;
        }
    }

    /// All of them meet the same bad switch first.
    void reroute(std::span<const Broken> parcels) {
        Demand demand;
        for (const Broken& some : parcels) {
            for (const JobPattern pattern : job_patterns)
                demand.all.amounts[pattern] += some.parcel.amounts[pattern];
            demand.gigabits = std::max(demand.gigabits, traffic_[some.job].gigabits());
            demand.weight = std::max(demand.weight, traffic_.weight(some.job));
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
        Parcel all;
        float gigabits = 0;
        float weight = 1;
    };

    /// Stops counting once the price reaches `limit`.
    float price_from(LinkIndex link, const Demand& demand, float limit) const {
        for (float price = 0;; link = link_from(updown_.peer[link])) {
            price += loads_[link].price_of(demand.all, {}, demand.gigabits, demand.weight);
            if (price >= limit || updown_.peer[link] == target_) return price;
        }
    }

    const RunningJobs& running_;
    const JobTraffic& traffic_;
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
    ParcelList listed_;
    std::vector<Broken> parcels_;  ///< All of them, by source.
    std::vector<SwitchIndex> bad_;
    std::vector<Broken> broken_;  ///< In the order of `bad_`.
};

RunningJobs::RunningJobs(const LoadModel& model, std::span<const Job> jobs,
                         const PathSelection* steering, const Lfts& base, const Lfts& installed)
    : traffic_(std::make_unique<const JobTraffic>(model, jobs, steering)),
      base_(base),
      installed_(installed),
      loads_(loads_under(*traffic_, installed)) {}

Lfts RunningJobs::mend(const UpDownContext& updown, const Lfts& repaired,
                       std::span<const LinkIndex> lost) const {
    return Mender(*this, updown, repaired, lost).run();
}

}  // namespace ibweave
