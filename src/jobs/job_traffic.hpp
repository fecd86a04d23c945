#pragma once

#include "jobs/parcels.hpp"

namespace ibweave {

/// The parcels of all jobs. Its members refer to each other, so it never moves.
class JobTraffic {
public:
    struct User {
        std::uint32_t job;
        const JobParcels::Receiver* receiver;
    };

    /// What the arguments refer to must outlive it. `steering` is null if all send to base LIDs.
    JobTraffic(const LoadModel& model, std::span<const Job> jobs, const PathSelection* steering);

    /// That of `all`, which must outlive it, without what is sent to some ports.
    JobTraffic(const JobTraffic& all, const std::function<bool(EndpointIndex)>& is_left_out);
    JobTraffic(const JobTraffic&) = delete;
    JobTraffic& operator=(const JobTraffic&) = delete;

    const LoadModel& model() const { return model_; }
    std::uint32_t size() const { return static_cast<std::uint32_t>(jobs_.size()); }
    const JobParcels& operator[](std::uint32_t job) const { return jobs_[job]; }

    /// That of the lightest job is 1.
    float weight(std::uint32_t job) const { return weights_[job]; }

    /// Whether it gets routes of its own.
    bool is_routed(std::uint32_t job) const { return is_routed_[job]; }

    /// In the order of the jobs. There are several if jobs share a node.
    std::span<const User> users(Lid lid) const {
        return std::span(users_).subspan(first_user_[number(lid)],
                                         first_user_[number(lid) + 1] - first_user_[number(lid)]);
    }

    /// Of all jobs. Those of jobs that share a node count once for each of them.
    std::uint64_t pairs() const;

    /// Calls `visit(receiver, parcels)` for each LID of one job.
    template <typename Visit>
    void for_each_lid(std::uint32_t job, JobParcels::Shifts shifts, Visit visit) const {
        ParcelList listed;
        for (const JobParcels::Receiver& receiver : jobs_[job].receivers()) {
            model_.workers.stop_if_cancelled();
            if (receiver.lid == no_lid) continue;
            jobs_[job].list(receiver, listed, shifts);
            visit(receiver, std::span<const Parcel>(listed.parcels));
        }
    }

private:
    void find_users();

    LoadModel model_;
    std::vector<JobParcels> jobs_;
    std::vector<float> weights_;
    std::vector<bool> is_routed_;
    std::vector<User> users_;
    std::vector<std::uint32_t> first_user_;  ///< By LID.
};

}  // namespace ibweave
