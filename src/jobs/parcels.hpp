#pragma once

#include <functional>
#include <span>
#include <vector>

#include "demand/collectives.hpp"
#include "demand/jobs.hpp"
#include "metrics/load_model.hpp"
#include "tables/path_selection.hpp"

namespace ibweave {

/// Shares of a host's rate. For a pattern with phases, it is the mean over those.
using Amounts = ByPattern<float>;

/// All that a job sends from one switch to one LID, which has to take one route.
struct Parcel {
    SwitchIndex source = no_index;
    Amounts amounts;

    // The phases in which it has a flow.
    std::uint16_t xor_steps = 0;   ///< A bit for each.
    std::uint16_t in_layouts = 0;  ///< A bit for each of the LayoutSenders.
    std::span<const std::uint16_t> shifts;

    bool has_steady_flows() const {
        return amounts[JobPattern::Ring] + amounts[JobPattern::BackwardRing] +
                   amounts[JobPattern::Trees] >
               0;
    }
};

/// The parcels to one LID, from the receiver's own switch too. It is filled again and again.
struct ParcelList {
    std::vector<Parcel> parcels;
    std::vector<std::uint16_t> shifts;  ///< What their spans point into.
};

/// A job's traffic, by the LID that receives it.
class JobParcels {
public:
    struct Receiver {
        EndpointIndex port = no_index;
        Lid lid = no_lid;
        std::uint32_t rail = no_index;
        std::uint32_t rank = 0;
        std::uint32_t first_flow = 0;
        std::uint32_t end_of_flows = 0;
    };

    /// To leave them out makes a list cost no more than its parcels.
    enum class Shifts : std::uint8_t { Listed, LeftOut };

    /// The arguments must outlive it. `steering` is null if all send to base LIDs.
    JobParcels(const LoadModel& model, const Job& job, const PathSelection* steering);

    /// Forgets all that is sent to those ports. The phases stay as they are.
    void leave_out(const std::function<bool(EndpointIndex)>& is_left_out);

    const Job& job() const { return *job_; }
    std::span<const Receiver> receivers() const { return receivers_; }

    /// What each of its hosts sends, in the terms of the links' rates.
    float gigabits() const { return model_->ignore_speeds ? 1 : job_->gigabits; }

    // Its phases. Of a very large job's shifts, only a sample is counted.
    unsigned xor_steps() const { return xor_steps_; }
    unsigned shifts() const { return shifts_; }
    bool has_all_shifts() const { return phase_of_shift_.empty(); }

    /// What it takes to list all its parcels: the pairs of a sender and a LID of the same rail.
    std::uint64_t pairs() const { return pairs_; }

    void list(const Receiver& receiver, ParcelList& listed, Shifts shifts = Shifts::Listed) const;

private:
    struct Senders {
        SwitchIndex at;
        std::vector<std::uint32_t> ranks;
    };
    struct Rail {
        std::span<const EndpointIndex> ports;  ///< By rank.
        std::vector<Senders> senders;
        std::vector<std::uint32_t> senders_of_rank;
        std::size_t partners;  ///< Its place in `partners_`.
    };
    /// By rank.
    struct Partners {
        std::vector<std::vector<std::uint32_t>> in_trees;
        std::vector<LayoutSenders> in_layouts;
    };
    struct SteadyFlow {
        Flow flow;
        JobPattern pattern;
    };

    void add_rail(std::span<const EndpointIndex> ports);
    void choose_shifts(std::size_t ranks);
    void find_receivers();
    bool sends_to(EndpointIndex sender, const Receiver& receiver) const;
    void list_all_to_all(const Receiver& receiver, ParcelList& listed, Shifts shifts) const;
    void add_layouts(const Receiver& receiver, std::span<Parcel> parcels) const;
    void add_trees_and_steps(const Receiver& receiver, std::span<Parcel> parcels) const;

    const LoadModel* model_;
    const Job* job_;
    const PathSelection* steering_;
    std::vector<Receiver> receivers_;  ///< In the order of their ports.
    std::vector<Rail> rails_;
    std::vector<Partners> partners_;  ///< For each length of a rail.
    std::vector<SteadyFlow> flows_;   ///< By destination.
    unsigned xor_steps_ = 0;
    unsigned shifts_ = 0;
    std::vector<std::uint16_t> phase_of_shift_;  ///< Empty unless they are sampled.
    std::uint64_t pairs_ = 0;
};

}  // namespace ibweave
