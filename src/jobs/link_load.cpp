#include "jobs/link_load.hpp"

namespace ibweave {

std::vector<LinkLoad> idle_links(const LoadModel& model) {
    std::vector<LinkLoad> loads;
    loads.reserve(model.fabric.link_count());
    for (const Bottleneck& link : bottlenecks_of(model)) loads.push_back({link.per_gigabit});
    return loads;
}

std::vector<LinkLoad> loads_under(const JobTraffic& traffic, const Lfts& lfts) {
    std::vector<LinkLoad> loads = idle_links(traffic.model());
    for (std::uint32_t job = 0; job < traffic.size(); ++job) {
        if (!traffic.is_routed(job)) continue;
        traffic.for_each_lid(job, JobParcels::Shifts::LeftOut, [&](auto& receiver, auto parcels) {
            for (const Parcel& parcel : parcels)
                follow_route(traffic.model().fabric, lfts.column(receiver.lid), parcel.source,
                             receiver.port, [&](LinkIndex link) {
                                 loads[link].add(parcel.amounts, traffic[job].gigabits(),
                                                 traffic.weight(job));
                             });
        });
    }
    return loads;
}

}  // namespace ibweave
