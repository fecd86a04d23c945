#pragma once

#include <random>

#include "jobs/column_builder.hpp"
#include "jobs/link_load.hpp"

namespace ibweave {

/// When a search ends. Neither depends on the clock, so that the result does not.
struct JobEffort {
    unsigned rounds;       ///< With none, only rings and trees that overload a link are moved.
    std::uint64_t prices;  ///< Of one link for one parcel.
    float heat;            ///< The noise at the start, in meetings of two flows of one shift.
};

/// Moves the routes of some jobs to where they cost all jobs the least.
class JobSearch {
public:
    /// How much it counts that other jobs delay a job, and that it is slower than at the start even
    /// when it sends alone.
    struct Weights {
        float shared = 1;
        float setback = 4;
    };

    /// It changes `lfts`, and keeps the jobs' `footprints` in step. It leaves the entries of
    /// `start` only for a gain. All must outlive it.
    JobSearch(const JobTraffic& traffic, LegalSteps& steps, const Lfts& start, Lfts& lfts,
              std::vector<JobFootprint>& footprints, std::span<const JobShares> at_the_start,
              unsigned seed);

    /// With a `focus`, which is by link, it looks mostly at the routes that cross those links.
    void run(std::span<const std::uint32_t> jobs, const JobEffort& effort,
             std::vector<bool> focus = {});

    /// From now on each of the links seems to carry a further flow, at all times and at its rate.
    void shun(std::span<const LinkIndex> links);

    Weights weights(std::uint32_t job) const { return weights_[job]; }
    void set_weights(std::uint32_t job, Weights weights);

    /// For a job whose entries another hand has changed.
    void trace_again(std::uint32_t job);

private:
    /// What it costs the job that is being moved if its flows meet in one phase.
    struct Meeting {
        float price;  ///< For each flow too many.
        float discount =
            1;          ///< For a second flow on a link, in a phase that has such links anyway.
        float ceiling;  ///< The load at which the phase takes as long as at the start.
        float setback;  ///< For any more.
    };

    /// What the all-to-alls on a link may come to, lest one of its jobs be slower than at the
    /// start.
    struct Ceiling {
        float load = no_limit;
        float history = 0;
    };

    /// False if no parcel meets another.
    bool do_a_round(std::span<const std::uint32_t> jobs);
    void finish(std::span<const std::uint32_t> jobs, std::uint64_t prices);
    void end_round();
    void lower_ceilings(std::uint32_t job);
    void set_prices(std::uint32_t job);
    void discount_spoilt_phases();
    void add_loads(std::uint32_t job, float sign);
    std::vector<std::uint32_t> followers_of(std::uint32_t job) const;
    bool follows(std::uint32_t other, std::uint32_t job) const;
    void move_job(std::uint32_t job);
    bool is_worth_a_look(const Parcel& parcel, std::uint8_t& rest) const;
    bool has_a_steady_overload(const Parcel& parcel) const;
    void hold_routes(const JobParcels::Receiver& receiver, std::span<const Parcel> parcels);
    void move_to(const JobParcels::Receiver& receiver, std::span<const Parcel> parcels);
    bool move_parcel(const Parcel& parcel);
    float price_of(const Parcel& parcel, LinkIndex link, float enough);
    float price_of_meetings(const Parcel& parcel, std::uint32_t use, float scale) const;

    const JobTraffic& traffic_;
    const Lfts& start_;
    Lfts& lfts_;
    std::vector<JobFootprint>& footprints_;
    ColumnBuilder builder_;
    JobFootprint::Editor editor_;
    std::vector<LinkLoad> loads_;  ///< Without those of the job that is being moved.
    std::vector<Ceiling> ceilings_;
    std::span<const JobShares> at_the_start_;
    std::vector<Weights> weights_;
    std::vector<bool> is_moving_;  ///< By job.
    std::vector<bool> focus_;
    std::minstd_rand random_;
    std::uint64_t prices_ = 0;
    std::uint64_t contended_ = 0;  ///< Parcels, in this round.
    float heat_ = 0;
    bool is_finishing_ = false;

    /// By job and parcel: the rounds for which it is left alone, as it has met nothing.
    std::vector<std::vector<std::uint8_t>> rests_;
    std::size_t next_parcel_ = 0;

    // Of the job that is being moved.
    std::uint32_t job_ = no_index;
    float gigabits_ = 1;
    float ceiling_ = 1;  ///< Of its all-to-all.
    float ceiling_alone_ = 1;
    std::vector<Meeting> meetings_;  ///< By phase.
    float price_of_a_shift_meeting_ = 0;
    std::span<const Port> start_column_;
    ParcelList theirs_;
};

}  // namespace ibweave
