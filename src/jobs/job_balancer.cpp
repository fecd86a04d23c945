// Chooses the routes of jobs.
//
// Idea. A job goes at the pace of its busiest link, and a host's LID mostly serves one job. So the
// routes to one LID at a time are taken off the links, and put back on the cheapest legal steps. A
// link's price has three parts. One rises steeply once the all-to-alls overload it. One is for
// flows that would share it, and grows in each round that leaves them so. The third keeps jobs on
// links of their own, and counts the pairs that would meet there when a job shifts by any distance.
//
// Invariant. Only entries on a job's own routes differ from the base, and all are legal steps.
//
// Cost. For each job, its ports times its switches times the legal steps between two switches, in
// the first round. Later rounds take only the LIDs whose routes pass an overloaded link.

#include "jobs/job_balancer.hpp"

#include <algorithm>
#include <map>

#include "jobs/column_builder.hpp"
#include "jobs/link_load.hpp"
#include "jobs/parcels.hpp"

namespace ibweave {

namespace {

constexpr int rounds_for_all = 8;
constexpr int rounds_without_gain = 40;
constexpr std::size_t links_for_each_stray_overload = 40;
constexpr float price_of_a_change = 0.02F;

constexpr std::size_t most_shift_counters = std::size_t{1} << 25;

/// No further round is begun after so many.
constexpr std::size_t most_parcels_moved = 2'000'000;

class JobBalancer {
public:
    JobBalancer(const LoadModel& model, LegalSteps& steps, const Lfts& base,
                std::span<const Job> jobs)
        : model_(model),
          steps_(steps),
          base_(base),
          lfts_(base.overlay()),
          builder_(model.fabric, steps),
          loads_(idle_links(model)) {
        for (auto& [parcels, weight] : jobs_to_route(model.fabric, jobs)) {
            const bool is_balanced = parcels.job().keeps_fair_routes;
            tasks_.push_back(
                {.parcels = std::move(parcels), .weight = weight, .is_balanced = is_balanced});
        }
        std::ranges::stable_sort(tasks_, {},
                                 [](const Task& task) { return task.parcels.job().node_count; });
        for (const Task& task : tasks_) {
            for (const Receiver& receiver : task.parcels.receivers())
                users_.emplace(receiver.port, User{&task, &receiver});
        }
    }

    Lfts run(const PlacedJobs* placed) && {
        for (Task& task : tasks_) {
            if (placed != nullptr) take_installed_routes(task, *placed);
        }
        for (const Task& task : tasks_) {
            if (placed != nullptr && task.broken.empty()) continue;
            for_each_receiver(task, [&](const Receiver& receiver) {
                for (const Parcel& parcel : parcels_) {
                    if (placed == nullptr || task.broken.contains({receiver.port, parcel.source}))
                        add_load(task, parcel, 1);
                }
            });
        }
        for (int round = 0; is_worth_a_round(round); ++round) {
            // A job that joins running ones may be waiting for its routes.
            builder_.search_quickly(round == 0 && placed != nullptr && !placed->ids.empty());
            const std::size_t earlier = parcels_moved_;
            for (const Task& task : tasks_) move(task, round);
            if (parcels_moved_ == earlier) break;
            for (LinkLoad& load : loads_) load.remember_overloads();
        }
        return std::move(lfts_);
    }

private:
    using Receiver = JobParcels::Receiver;

    struct Task {
        bool may_move(const Receiver& receiver, const Parcel& parcel) const {
            return !is_placed || broken.contains({receiver.port, parcel.source});
        }

        JobParcels parcels;
        float weight = 1;
        bool is_placed = false;
        bool is_balanced = false;  ///< Only its routes over an overloaded link need to move.
        std::set<std::pair<EndpointIndex, SwitchIndex>> broken;  ///< Receivers and sources.
    };
    struct User {
        const Task* task;
        const Receiver* receiver;
    };

    /// Sets `lid_` and `parcels_` for each call of `visit(receiver)`.
    template <typename Visit>
    void for_each_receiver(const Task& task, Visit visit) {
        for (const Receiver& receiver : task.parcels.receivers()) {
            lid_ = model_.lids.block(receiver.port).base;
            if (model_.lids.owner(lid_) != receiver.port) continue;
            task.parcels.list(receiver, parcels_);
            builder_.start(lid_, lfts_.column(lid_));
            visit(receiver);
        }
    }

    /// Adds their loads too. A job that is not known to be placed starts from there as well, in
    /// case that it is.
    void take_installed_routes(Task& task, const PlacedJobs& placed) {
        const Job& job = task.parcels.job();
        task.is_placed = placed.ids.contains(job.id_with_ports) && !placed.has_new_capacity;
        task.is_balanced = placed.ids.contains(job.id);
        const float rate = rate_of(task);
        std::vector<LegalSteps::Step> route;
        for_each_receiver(task, [&](const Receiver& receiver) {
            const std::span<Port> column = lfts_.column(lid_);
            for (const Parcel& parcel : parcels_) {
                if (!steps_.follow(parcel.source, placed.lfts, route))
                    task.broken.emplace(receiver.port, parcel.source);
                for (const auto [at, port, link] : route) {
                    task.is_balanced |=
                        std::exchange(column[at], port) != port && placed.ids.empty();
                    loads_[link].add(rate, task.weight, parcel);
                }
            }
        });
    }

    float rate_of(const Task& task) const { return gigabits_of(task.parcels.job(), model_); }

    void add_load(const Task& task, const Parcel& parcel, float sign) {
        const float rate = sign * rate_of(task);
        builder_.follow(parcel.source,
                        [&](LinkIndex link) { loads_[link].add(rate, task.weight, parcel); });
    }

    std::size_t shift_of(const Receiver& receiver, std::uint32_t sender) const {
        return receiver.rank >= sender ? receiver.rank - sender : receiver.rank + shifts_ - sender;
    }

    void add_own_load(const Task& task, const Receiver& receiver, const Parcel& parcel, int sign) {
        const float amount = static_cast<float>(sign) * rate_of(task) * parcel.of_exchange;
        builder_.follow(parcel.source, [&](LinkIndex link) {
            loads_[link].own_exchanges += amount * loads_[link].per_gigabit;
            if (shifts_ == 0) return;
            for (const std::uint32_t rank : parcel.ranks)
                pairs_[link * shifts_ + shift_of(receiver, rank)] +=
                    static_cast<std::uint8_t>(sign);
        });
    }

    void count_own_loads(const Task& task) {
        counted_ = &task;
        const Job& job = task.parcels.job();
        const bool has_shifts =
            !job.exchanges.empty() && job.exchanges[0].senders == job.exchanges[0].receivers;
        shifts_ = has_shifts && job.node_count * loads_.size() <= most_shift_counters
                      ? job.node_count
                      : 0;
        pairs_.assign(shifts_ * loads_.size(), 0);
        for (LinkLoad& load : loads_) load.own_exchanges = 0;
        for_each_receiver(task, [&](const Receiver& receiver) {
            for (const Parcel& parcel : parcels_) add_own_load(task, receiver, parcel, 1);
        });
    }

    /// One shared link halves a ring, so the last few are worth further rounds.
    bool is_worth_a_round(int round) {
        if (parcels_moved_ >= most_parcels_moved) return false;
        const std::size_t shared = std::ranges::count_if(loads_, &LinkLoad::has_too_many_flows);
        if (round > 0) fewest_shared_ = std::min(fewest_shared_, {shared, round});
        return round < rounds_for_all || (shared * links_for_each_stray_overload < loads_.size() &&
                                          round < fewest_shared_.second + rounds_without_gain);
    }

    bool is_overloaded(const Parcel& parcel, int round) const {
        bool found = false;
        builder_.follow(parcel.source, [&](LinkIndex link) {
            found |= (parcel.of_flows > 0 && loads_[link].has_too_many_flows()) ||
                     (round < rounds_for_all && parcel.of_exchange > 0 &&
                      loads_[link].has_too_many_exchanges());
        });
        return found;
    }

    void move(const Task& task, int round) {
        if (task.is_placed && task.broken.empty()) return;
        const bool moves_all = round == 0 && !task.is_placed && !task.is_balanced;
        const auto moves = [&](const Receiver& receiver, const Parcel& parcel) {
            return task.may_move(receiver, parcel) && (moves_all || is_overloaded(parcel, round));
        };
        if (counted_ != &task) {
            bool has_work = false;
            for_each_receiver(task, [&](const Receiver& receiver) {
                for (const Parcel& parcel : parcels_)
                    has_work = has_work || moves(receiver, parcel);
            });
            if (!has_work) return;
            count_own_loads(task);
        }
        for_each_receiver(task, [&](const Receiver& receiver) {
            staying_.clear();
            std::erase_if(parcels_, [&](const Parcel& parcel) {
                if (moves(receiver, parcel)) return false;
                staying_.push_back(parcel.source);
                return true;
            });
            if (!parcels_.empty()) move_parcels(task, receiver);
        });
    }

    void move_parcels(const Task& task, const Receiver& receiver) {
        const auto companions = fix_routes_that_stay(task, receiver);
        for (const auto& [other, parcel] : companions) add_load(*other, parcel, -1);
        for (const Parcel& parcel : parcels_) {
            add_load(task, parcel, -1);
            add_own_load(task, receiver, parcel, -1);
        }
        const std::span<Port> column = lfts_.column(lid_);
        const std::span<const Port> base = base_.column(lid_);
        earlier_.assign(column.begin(), column.end());
        for_each_difference(earlier_, base, [&](SwitchIndex at) {
            if (!builder_.is_fixed(at)) column[at] = base[at];
        });
        for (const Parcel& parcel : parcels_) {
            route(task, receiver, parcel);
            add_load(task, parcel, 1);
            add_own_load(task, receiver, parcel, 1);
        }
        for (const auto& [other, parcel] : companions) add_load(*other, parcel, 1);
        parcels_moved_ += parcels_.size();
    }

    /// Jobs may share a node, and so a LID. Another job's parcel from the same switch has to come
    /// along, if it may. This returns those.
    std::vector<std::pair<const Task*, Parcel>> fix_routes_that_stay(const Task& task,
                                                                     const Receiver& receiver) {
        for (const SwitchIndex source : staying_) builder_.fix_route_from(source);
        std::vector<std::pair<const Task*, Parcel>> companions;
        std::vector<Parcel> theirs;
        for (auto [user, end] = users_.equal_range(receiver.port); user != end; ++user) {
            const auto [other, its_receiver] = user->second;
            if (other == &task) continue;
            other->parcels.list(*its_receiver, theirs);
            for (const Parcel& parcel : theirs) {
                if (other->may_move(receiver, parcel) &&
                    std::ranges::count(parcels_, parcel.source, &Parcel::source) > 0)
                    companions.emplace_back(other, parcel);
                else
                    builder_.fix_route_from(parcel.source);
            }
        }
        return companions;
    }

    void route(const Task& task, const Receiver& receiver, const Parcel& parcel) {
        const float rate = rate_of(task);
        const float change = price_of_a_change * std::max(parcel.of_exchange, parcel.of_flows);
        const std::span<const Port> base = base_.column(lid_);
        parcel_shifts_.clear();
        for (const std::uint32_t rank : parcel.ranks.first(shifts_ > 0 ? parcel.ranks.size() : 0))
            parcel_shifts_.push_back(shift_of(receiver, rank));
        builder_.route_from(parcel.source, [&](SwitchIndex at, LinkIndex link) {
            const LinkLoad& load = loads_[link];
            const float exchange = rate * load.per_gigabit * parcel.of_exchange;
            const Port port =
                static_cast<Port>(link - model_.fabric.link_index(at, management_port));
            return load.price_of(rate * load.per_gigabit * parcel.of_flows, exchange, task.weight) +
                   exchange * (load.is_new_to_the_job()
                                   ? 1
                                   : load.price_of_a_meeting() * meetings_on(link)) +
                   (port != base[at] ? change : 0) + (port != earlier_[at] ? change : 0);
        });
    }

    /// For each sender of the parcel, the pairs that cross the link in the same shift.
    float meetings_on(LinkIndex link) const {
        unsigned pairs = 0;
        for (const std::size_t shift : parcel_shifts_) pairs += pairs_[link * shifts_ + shift];
        return pairs == 0 ? 0
                          : static_cast<float>(pairs) / static_cast<float>(parcel_shifts_.size());
    }

    const LoadModel& model_;
    LegalSteps& steps_;
    const Lfts& base_;
    Lfts lfts_;
    ColumnBuilder builder_;
    std::vector<Task> tasks_;
    std::multimap<EndpointIndex, User> users_;
    std::vector<LinkLoad> loads_;
    std::size_t parcels_moved_ = 0;
    std::pair<std::size_t, int> fewest_shared_{no_index, 0};  ///< And the first round with so few.

    // Of the job that is being moved: by link and shift, the pairs of ranks that cross it.
    const Task* counted_ = nullptr;
    std::size_t shifts_ = 0;
    std::vector<std::uint8_t> pairs_;

    // Of the receiver that is being looked at.
    Lid lid_ = no_lid;
    std::vector<Parcel> parcels_;
    std::vector<SwitchIndex> staying_;  ///< The sources of its other parcels.
    std::vector<Port> earlier_;
    std::vector<std::size_t> parcel_shifts_;
};

}  // namespace

Lfts balance_jobs(const LoadModel& model, LegalSteps& steps, const Lfts& base,
                  std::span<const Job> jobs, const PlacedJobs* placed) {
    return JobBalancer(model, steps, base, jobs).run(placed);
}

}  // namespace ibweave
