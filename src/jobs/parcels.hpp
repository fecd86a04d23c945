#pragma once

#include <span>
#include <vector>

#include "demand/jobs.hpp"

namespace ibweave {

/// All that a job sends from one switch to one port, which has to take one route. The amounts are
/// shares of a host's rate.
struct Parcel {
    SwitchIndex source = no_index;
    float of_flows = 0;
    float of_exchange = 0;
    std::span<const std::uint32_t> ranks;  ///< Of the exchange's senders on that switch.
};

/// A job's traffic, by the port that receives it.
class JobParcels {
public:
    struct Receiver {
        EndpointIndex port = no_index;
        std::uint32_t exchange = no_index;
        std::uint32_t rank = 0;
        std::vector<Flow> flows;
    };

    /// The arguments must outlive it.
    JobParcels(const Fabric& fabric, const Job& job);

    const Job& job() const { return *job_; }
    std::span<const Receiver> receivers() const { return receivers_; }

    /// Those with flows first, and then the larger. None is from the receiver's own switch.
    void list(const Receiver& receiver, std::vector<Parcel>& parcels) const;

    /// The one from another switch. Its amounts are 0 if that sends the receiver nothing.
    Parcel from(SwitchIndex source, const Receiver& receiver) const;

private:
    struct Senders {
        SwitchIndex at;
        std::vector<std::uint32_t> ranks;
    };

    const Fabric* fabric_;
    const Job* job_;
    std::vector<Receiver> receivers_;                    ///< In the order of their ports.
    std::vector<std::vector<Senders>> senders_;          ///< By exchange, the largest first.
    std::vector<std::vector<std::uint32_t>> by_switch_;  ///< By exchange: their places, so sorted.
    std::vector<float> shares_;  ///< By exchange: from one port to one other.
};

struct WeightedJob {
    JobParcels parcels;
    float weight = 1;  ///< That of the lightest job is 1.
};

/// The jobs that get routes of their own. The arguments must outlive the result.
std::vector<WeightedJob> jobs_to_route(const Fabric& fabric, std::span<const Job> jobs);

}  // namespace ibweave
