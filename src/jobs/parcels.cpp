#include "jobs/parcels.hpp"

#include <algorithm>
#include <map>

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

}  // namespace ibweave
