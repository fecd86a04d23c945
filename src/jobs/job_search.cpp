// Anneals the routes of jobs.
//
// Idea. A host's LID mostly serves one job. So one parcel at a time is taken off the links, and put
// back on the cheapest legal steps, while the other routes to its LID stay. A link costs the parcel
// each flow of its own job that it would meet there in the same phase, and the mean load of the
// other jobs, whose phases are not known. It costs more still if it would make a job slower than at
// the start. Noise that falls to nothing lets routes leave a poor arrangement, and a parcel that
// meets nothing is left alone.
//
// Invariant. Every entry is a legal step, and the footprints are those of the tables.
//
// Cost. In each round and for each parcel that meets another, a few prices for each uplink.

#include "jobs/job_search.hpp"

#include "support/sequences.hpp"

namespace ibweave {

namespace {

/// In meetings of two flows of one shift. It keeps routes that gain nothing where they are.
constexpr float price_of_a_change = 0.02F;

constexpr float worth_of_a_layout = 0.1F;

// How quickly a phase gets cheaper with the links that its flows share. There are few XOR steps,
// and all of them can often be saved.
constexpr float haste_to_give_up_a_step = 0.3F;
constexpr float haste_to_give_up_a_shift = 2;
constexpr float least_share_of_a_price = 0.02F;

constexpr float price_above_a_ceiling = 0.1F;
constexpr float ceiling_step = 0.05F;
constexpr unsigned later_steps_in_a_sample = 2;
constexpr std::uint8_t rounds_of_rest = 3;

/// One shared link halves a ring, so the last few are worth rounds of their own.
constexpr unsigned finishing_rounds = 60;

/// To take a parcel off its links and put it back costs about as much as so many prices.
constexpr unsigned prices_for_a_visit = 12;
constexpr unsigned pairs_listed_for_a_price = 8;

}  // namespace

JobSearch::JobSearch(const JobTraffic& traffic, LegalSteps& steps, const Lfts& start, Lfts& lfts,
                     std::vector<JobFootprint>& footprints, std::span<const JobShares> at_the_start,
                     unsigned seed)
    : traffic_(traffic),
      start_(start),
      lfts_(lfts),
      footprints_(footprints),
      builder_(traffic.model().fabric, steps),
      editor_(traffic.model().fabric.link_count()),
      loads_(idle_links(traffic.model())),
      ceilings_(loads_.size()),
      at_the_start_(at_the_start),
      random_(seed) {
    builder_.sample_later_steps(later_steps_in_a_sample);
    for (std::uint32_t job = 0; job < traffic.size(); ++job) {
        weights_.push_back({.shared = traffic.weight(job)});
        add_loads(job, 1);
    }
}

void JobSearch::run(std::span<const std::uint32_t> jobs, const JobEffort& effort,
                    std::vector<bool> focus) {
    focus_ = std::move(focus);
    is_moving_.assign(traffic_.size(), false);
    for (const std::uint32_t job : jobs) is_moving_[job] = true;
    rests_.assign(traffic_.size(), {});
    prices_ = 0;
    is_finishing_ = false;
    for (unsigned round = 1; round <= effort.rounds; ++round) {
        // This round will cost about as much as the mean one. The first may be the only one.
        const std::uint64_t spent = prices_ + prices_ / std::max(1U, round - 1);
        const float progress =
            std::max(static_cast<float>(round) / static_cast<float>(effort.rounds),
                     static_cast<float>(spent) / static_cast<float>(effort.prices));
        heat_ = round == 1 ? 0 : effort.heat * std::max(0.0F, 1 - progress);
        if (!do_a_round(jobs) || progress >= 1 || prices_ >= effort.prices) break;
    }
    finish(jobs, effort.prices / 2);
}

bool JobSearch::do_a_round(std::span<const std::uint32_t> jobs) {
    contended_ = 0;
    for (const std::uint32_t job : jobs) move_job(job);
    end_round();
    return contended_ > 0;
}

/// Flows that have to share a link chase each other round the links' histories. So the last round
/// forgets those, and leaves the sharing to the jobs that it costs the least.
void JobSearch::finish(std::span<const std::uint32_t> jobs, std::uint64_t prices) {
    is_finishing_ = true;
    heat_ = 0;
    prices_ = 0;
    for (unsigned round = 0; round < finishing_rounds && prices_ < prices; ++round) {
        if (!do_a_round(jobs)) return;
    }
    if (prices_ >= prices) return;
    for (LinkLoad& load : loads_) load.history = LinkLoad{}.history;
    for (Ceiling& ceiling : ceilings_) ceiling.history = 0;
    do_a_round(jobs);
}

void JobSearch::end_round() {
    for (Ceiling& ceiling : ceilings_) ceiling.load = no_limit;
    for (std::uint32_t job = 0; job < traffic_.size(); ++job) lower_ceilings(job);
    for (std::size_t link = 0; link < loads_.size(); ++link) {
        loads_[link].remember_overloads();
        if (loads_[link].loads[JobPattern::AllToAll] > ceilings_[link].load + LinkLoad::rounding)
            ceilings_[link].history += ceiling_step;
    }
}

void JobSearch::shun(std::span<const LinkIndex> links) {
    Amounts full;
    full.values.fill(1);
    for (const LinkIndex link : links) loads_[link].add(full, 1 / loads_[link].per_gigabit, 1);
}

void JobSearch::set_weights(std::uint32_t job, Weights weights) {
    add_loads(job, -1);
    weights_[job] = weights;
    add_loads(job, 1);
}

void JobSearch::trace_again(std::uint32_t job) {
    add_loads(job, -1);
    footprints_[job] = trace_footprint(traffic_, job, lfts_, editor_);
    add_loads(job, 1);
}

void JobSearch::add_loads(std::uint32_t job, float sign) {
    if (!traffic_.is_routed(job)) return;
    for (const JobFootprint::Use& use : footprints_[job].uses())
        loads_[use.link].add(use.amounts, sign * traffic_[job].gigabits(), weights_[job].shared);
    if (sign > 0) lower_ceilings(job);
}

void JobSearch::lower_ceilings(std::uint32_t job) {
    const auto ceiling = static_cast<float>(1 / at_the_start_[job].together[JobPattern::AllToAll]);
    for (const JobFootprint::Use& use : footprints_[job].uses())
        ceilings_[use.link].load = std::min(ceilings_[use.link].load, ceiling);
}

void JobSearch::set_prices(std::uint32_t job) {
    const JobShares& shares = at_the_start_[job];
    job_ = job;
    gigabits_ = traffic_[job].gigabits();
    ceiling_ = static_cast<float>(1 / shares.together[JobPattern::AllToAll]);
    ceiling_alone_ = static_cast<float>(1 / shares.alone[JobPattern::AllToAll]);
    meetings_.resize(shares.times_alone.size());
    const auto set = [&](JobFootprint::Phases phases, float worth, bool is_routed_for) {
        const float price =
            traffic_.weight(job) * worth / static_cast<float>(std::max(1U, phases.count));
        for (unsigned phase = phases.first; phase < phases.first + phases.count; ++phase)
            meetings_[phase] = {is_routed_for ? price : 0, 1,
                                shares.times_alone[phase] / phases.share,
                                price * weights_[job].setback};
        return price;
    };
    for (const Layout layout : layouts)
        set(JobFootprint::phases_of(layout), worth_of_a_layout, false);
    set(footprints_[job].phases_of(JobPattern::Xor), worth_of_patterns[JobPattern::Xor], true);
    price_of_a_shift_meeting_ = set(footprints_[job].phases_of(JobPattern::Pairwise),
                                    worth_of_patterns[JobPattern::Pairwise], true);
    discount_spoilt_phases();
}

/// A phase is as slow with one shared link as with many, so those gather in a few phases.
void JobSearch::discount_spoilt_phases() {
    const JobFootprint& own = footprints_[job_];
    std::vector<std::uint16_t> shared_links(own.phase_count());
    for (std::size_t use = 0; use < own.uses().size(); ++use) {
        const float scale = gigabits_ * loads_[own.uses()[use].link].per_gigabit;
        const auto room =
            static_cast<std::uint16_t>(std::max(1.0F, 1 / scale + LinkLoad::rounding));
        const std::span<const std::uint16_t> flows = own.flows(use);
        for (std::size_t phase = 0; phase < flows.size(); ++phase)
            shared_links[phase] += static_cast<std::uint16_t>(flows[phase] > room);
    }
    const unsigned first_shift = own.phases_of(JobPattern::Pairwise).first;
    for (std::size_t phase = 0; phase < meetings_.size(); ++phase) {
        const float haste =
            phase < first_shift ? haste_to_give_up_a_step : haste_to_give_up_a_shift;
        meetings_[phase].discount = std::max(
            least_share_of_a_price, 1 / (1 + haste * static_cast<float>(shared_links[phase])));
    }
}

/// Jobs that share a node share the routes to it, which the first of those that move chooses.
bool JobSearch::follows(std::uint32_t other, std::uint32_t job) const {
    return !traffic_.is_routed(other) || (other > job && is_moving_[other]);
}

std::vector<std::uint32_t> JobSearch::followers_of(std::uint32_t job) const {
    std::vector<std::uint32_t> followers;
    for (const JobParcels::Receiver& receiver : traffic_[job].receivers()) {
        for (const JobTraffic::User user : traffic_.users(receiver.lid)) {
            if (follows(user.job, job)) followers.push_back(user.job);
        }
    }
    sort_and_drop_repeats(followers);
    return followers;
}

void JobSearch::move_job(std::uint32_t job) {
    const std::vector<std::uint32_t> followers = followers_of(job);
    for (const std::uint32_t follower : followers) add_loads(follower, -1);
    add_loads(job, -1);
    set_prices(job);
    next_parcel_ = 0;
    prices_ += traffic_[job].pairs() / pairs_listed_for_a_price;
    editor_.open(footprints_[job]);
    traffic_.for_each_lid(job, JobParcels::Shifts::Listed,
                          [&](auto& receiver, auto parcels) { move_to(receiver, parcels); });
    editor_.close();
    add_loads(job, 1);
    for (const std::uint32_t follower : followers) {
        prices_ += traffic_[follower].pairs();
        footprints_[follower] = trace_footprint(traffic_, follower, lfts_, editor_);
        add_loads(follower, 1);
    }
}

void JobSearch::move_to(const JobParcels::Receiver& receiver, std::span<const Parcel> parcels) {
    builder_.start(receiver.lid, lfts_.column(receiver.lid));
    start_column_ = start_.column(receiver.lid);
    std::vector<std::uint8_t>& rests = rests_[job_];
    rests.resize(std::max(rests.size(), next_parcel_ + parcels.size()));
    bool are_held = false;
    for (const Parcel& parcel : parcels) {
        std::uint8_t& rest = rests[next_parcel_++];
        if (!is_worth_a_look(parcel, rest)) continue;
        if (!std::exchange(are_held, true)) hold_routes(receiver, parcels);
        if (builder_.holders_of(parcel.source) != 1 || !move_parcel(parcel)) rest = rounds_of_rest;
    }
}

bool JobSearch::is_worth_a_look(const Parcel& parcel, std::uint8_t& rest) const {
    // To move routes for a sample of the shifts would be at the cost of the others.
    if (is_finishing_ || !traffic_[job_].has_all_shifts())
        return parcel.has_steady_flows() && has_a_steady_overload(parcel);
    if (rest > 0 && --rest > 0) return false;
    if (focus_.empty()) return true;
    bool is_in_focus = false;
    builder_.follow(parcel.source, [&](LinkIndex link) { is_in_focus |= focus_[link]; });
    return is_in_focus;
}

bool JobSearch::has_a_steady_overload(const Parcel& parcel) const {
    bool is_overloaded = false;
    builder_.follow(parcel.source, [&](LinkIndex link) {
        const Amounts& own = footprints_[job_].uses()[editor_.find(link)].amounts;
        const LinkLoad& load = loads_[link];
        for (const JobPattern pattern : LinkLoad::steady_flows)
            is_overloaded |= parcel.amounts[pattern] > 0 &&
                             load.loads[pattern] + gigabits_ * load.per_gigabit * own[pattern] >
                                 1 + LinkLoad::rounding;
    });
    return is_overloaded;
}

void JobSearch::hold_routes(const JobParcels::Receiver& receiver, std::span<const Parcel> parcels) {
    for (const auto [other, its_receiver] : traffic_.users(receiver.lid)) {
        if (other == job_ || follows(other, job_)) continue;
        traffic_[other].list(*its_receiver, theirs_, JobParcels::Shifts::LeftOut);
        for (const Parcel& parcel : theirs_.parcels) builder_.hold_route_from(parcel.source);
    }
    for (const Parcel& parcel : parcels) builder_.hold_route_from(parcel.source);
}

/// False if it meets nothing where it is.
[[gnu::flatten]] bool JobSearch::move_parcel(const Parcel& parcel) {
    builder_.release_route_from(parcel.source,
                                [&](LinkIndex link) { editor_.add(link, parcel, -1); });
    float present = 0;
    builder_.follow(parcel.source,
                    [&](LinkIndex link) { present += price_of(parcel, link, no_limit); });
    const Fabric& fabric = traffic_.model().fabric;
    const float change = price_of_a_change * price_of_a_shift_meeting_;
    const float noise =
        heat_ * price_of_a_shift_meeting_ / static_cast<float>(std::minstd_rand::max());
    if (present > 0) {
        ++contended_;
        builder_.choose_route_from(parcel.source, [&](SwitchIndex at, LinkIndex link,
                                                      float enough) {
            const float bias = (link != fabric.link_index(at, start_column_[at]) ? change : 0) +
                               (at == parcel.source ? noise * static_cast<float>(random_()) : 0);
            return bias < enough ? bias + price_of(parcel, link, enough - bias) : bias;
        });
    }
    prices_ += prices_for_a_visit + parcel.shifts.size();
    builder_.hold_route_from(parcel.source, [&](LinkIndex link) { editor_.add(link, parcel, 1); });
    return present > 0;
}

inline float JobSearch::price_of(const Parcel& parcel, LinkIndex link, float enough) {
    ++prices_;
    static constexpr Amounts nothing;
    const LinkLoad& load = loads_[link];
    const std::uint32_t use = editor_.find(link);
    const Amounts& own = use != no_index ? footprints_[job_].uses()[use].amounts : nothing;
    const float scale = gigabits_ * load.per_gigabit;
    float price = load.price_of(parcel, own, gigabits_, weights_[job_].shared);
    const float more = scale * parcel.amounts[JobPattern::AllToAll];
    const float alone = scale * own[JobPattern::AllToAll] + more - LinkLoad::rounding;
    if (alone + load.loads[JobPattern::AllToAll] > std::min(ceilings_[link].load, ceiling_))
        price += more * (price_above_a_ceiling + ceilings_[link].history) *
                 (weights_[job_].shared + load.weighted[JobPattern::AllToAll]);
    if (alone > ceiling_alone_) price += more * weights_[job_].setback;
    return use != no_index && price < enough ? price + price_of_meetings(parcel, use, scale)
                                             : price;
}

inline float JobSearch::price_of_meetings(const Parcel& parcel, std::uint32_t use,
                                          float scale) const {
    const JobFootprint& own = footprints_[job_];
    const std::span<const std::uint16_t> flows = own.flows(use);
    // Flows that come together delay the others on the link too, which counts where they weigh
    // more.
    const LinkLoad& others = loads_[own.uses()[use].link];
    const float burden =
        std::max(0.0F, others.weighted[JobPattern::Pairwise] - others.loads[JobPattern::Pairwise]);
    float price = 0;
    own.for_each_flow(parcel, [&](unsigned phase) {
        if (flows[phase] == 0) return;
        const Meeting& meeting = meetings_[phase];
        const float load = scale * static_cast<float>(flows[phase] + 1) - LinkLoad::rounding;
        const float share = burden + (load > 2 ? 1 : meeting.discount);
        price += meeting.price * share * std::max(0.0F, load - 1) +
                 (load > meeting.ceiling ? meeting.setback : 0);
    });
    return scale * price;
}

}  // namespace ibweave
