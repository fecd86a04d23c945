#include "jobs/parcels.hpp"

#include <algorithm>
#include <map>

#include "support/sequences.hpp"

namespace ibweave {

JobParcels::JobParcels(const Fabric& fabric, const Job& job) : fabric_(&fabric), job_(&job) {
    std::map<EndpointIndex, Receiver> by_port;
    for (const auto& [senders, receivers] : job.exchanges) {
        for (std::uint32_t rank = 0; rank < receivers.size(); ++rank)
            by_port[receivers[rank]] = {.exchange = static_cast<std::uint32_t>(senders_.size()),
                                        .rank = rank};
        std::map<SwitchIndex, std::vector<std::uint32_t>> by_switch;
        for (std::uint32_t rank = 0; rank < senders.size(); ++rank)
            by_switch[fabric.endpoints()[senders[rank]].attached_switch].push_back(rank);
        std::vector<Senders>& groups = senders_.emplace_back();
        for (auto& [at, ranks] : by_switch) groups.push_back({at, std::move(ranks)});
        std::ranges::stable_sort(groups, std::greater{},
                                 [](const Senders& some) { return some.ranks.size(); });
        by_switch_.push_back(
            sorted_indices(groups.size(), {}, [&](std::size_t place) { return groups[place].at; }));
        shares_.push_back(1 /
                          static_cast<float>(receivers.size() - (senders == receivers ? 1 : 0)));
    }
    for (const Flow& flow : job.flows) by_port[flow.destination].flows.push_back(flow);
    for (auto& [port, receiver] : by_port) receivers_.emplace_back(std::move(receiver)).port = port;
}

void JobParcels::list(const Receiver& receiver, std::vector<Parcel>& parcels) const {
    const SwitchIndex target = fabric_->endpoints()[receiver.port].attached_switch;
    parcels.clear();
    if (receiver.exchange != no_index) {
        for (const auto& [at, ranks] : senders_[receiver.exchange]) {
            if (at != target)
                parcels.push_back(
                    {at, 0, shares_[receiver.exchange] * static_cast<float>(ranks.size()), ranks});
        }
    }
    for (const Flow& flow : receiver.flows) {
        const SwitchIndex source = fabric_->endpoints()[flow.source].attached_switch;
        if (source == target) continue;
        auto parcel = std::ranges::find(parcels, source, &Parcel::source);
        if (parcel == parcels.end()) parcel = parcels.insert(parcel, {source});
        parcel->of_flows += flow.share;
        std::rotate(parcels.begin(), parcel, parcel + 1);
    }
}

Parcel JobParcels::from(SwitchIndex source, const Receiver& receiver) const {
    Parcel parcel{source};
    for (const Flow& flow : receiver.flows) {
        if (fabric_->endpoints()[flow.source].attached_switch == source)
            parcel.of_flows += flow.share;
    }
    if (receiver.exchange == no_index) return parcel;
    const std::vector<Senders>& groups = senders_[receiver.exchange];
    const std::vector<std::uint32_t>& places = by_switch_[receiver.exchange];
    const auto found = std::ranges::lower_bound(
        places, source, {}, [&](std::uint32_t place) { return groups[place].at; });
    if (found == places.end() || groups[*found].at != source) return parcel;
    parcel.ranks = groups[*found].ranks;
    parcel.of_exchange = shares_[receiver.exchange] * static_cast<float>(parcel.ranks.size());
    return parcel;
}

std::vector<WeightedJob> jobs_to_route(const Fabric& fabric, std::span<const Job> jobs) {
    constexpr unsigned most_jobs_on_a_port = 16;
    constexpr double most_weight = 100;
    std::vector<WeightedJob> chosen;
    std::vector<unsigned> jobs_on_port(fabric.endpoint_count());
    const double lightest =
        jobs.empty() ? 1 : std::ranges::min_element(jobs, {}, &Job::weight)->weight;
    for (const Job& job : jobs) {
        if (!job.spans_switches) continue;
        JobParcels parcels(fabric, job);
        unsigned most = 0;
        for (const JobParcels::Receiver& receiver : parcels.receivers())
            most = std::max(most, ++jobs_on_port[receiver.port]);
        if (most <= most_jobs_on_a_port)
            chosen.push_back({std::move(parcels),
                              static_cast<float>(std::min(job.weight / lightest, most_weight))});
    }
    return chosen;
}

}  // namespace ibweave
