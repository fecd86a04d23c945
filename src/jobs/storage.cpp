// Balances the routes of storage among themselves.
//
// Idea. A few servers take the traffic of all hosts, so among the routes of all they count far too
// little. The routes to each server's port gather on links that few other such ports use, and keep
// off the switches by which the same server's other ports are reached. What the servers send is
// spread by storage_answers.cpp.
//
// Invariant. Every entry is a legal step.
//
// Cost. For each storage port a search from each switch with hosts, and for each host one from each
// switch with storage.

#include "jobs/storage.hpp"

#include <algorithm>

#include "demand/nodes.hpp"
#include "fabric/link_slowness.hpp"
#include "jobs/column_builder.hpp"
#include "jobs/storage_answers.hpp"

namespace ibweave {

namespace {

constexpr float price_of_a_shared_switch = 100;
constexpr float price_of_another_port = 0.01F;

class StorageGatherer {
public:
    StorageGatherer(const LoadModel& model, LegalSteps& steps)
        : model_(model),
          builder_(model.fabric, steps),
          slowness_(link_slowness(model.fabric, model.ignore_speeds)),
          ports_on_link_(model.fabric.link_count()),
          server_at_(model.fabric.switch_count()) {}

    void gather(EndpointIndex port, std::span<Port> column) {
        const Fabric& fabric = model_.fabric;
        const Endpoint& owner = fabric.endpoints()[port];
        const std::vector<Port> base(column.begin(), column.end());
        builder_.start(model_.lids.block(port).base, column);
        const auto price = [&](SwitchIndex at, LinkIndex link, float /*enough*/) {
            if (builder_.holders_of(at) > 0) return 0.0F;
            const bool serves_a_twin =
                fabric.hosts_on(at) == 0 && server_at_[at] == node_name(owner);
            const float users = static_cast<float>(ports_on_link_[link] + 1) * slowness_[link];
            return users * users + (serves_a_twin ? price_of_a_shared_switch : 0) +
                   (fabric.links()[link].port != base[at] ? price_of_another_port : 0);
        };
        for (SwitchIndex at = 0; at < fabric.switch_count(); ++at) {
            if (fabric.hosts_on(at) == 0) continue;
            builder_.choose_route_from(at, price);
            builder_.hold_route_from(at);
        }
        for (SwitchIndex at = 0; at < fabric.switch_count(); ++at) {
            if (builder_.holders_of(at) == 0) continue;
            ++ports_on_link_[fabric.link_index(at, column[at])];
            server_at_[at] = node_name(owner);
        }
    }

private:
    const LoadModel& model_;
    ColumnBuilder builder_;
    std::vector<float> slowness_;
    std::vector<unsigned> ports_on_link_;
    std::vector<std::string_view> server_at_;  ///< By switch: the last one whose routes pass it.
};

}  // namespace

Lfts balance_storage(const LoadModel& model, LegalSteps& steps, const Lfts& base,
                     std::span<const EndpointIndex> storage) {
    Lfts lfts = spread_answers(model, steps, base, storage);
    StorageGatherer gatherer(model, steps);
    for (const EndpointIndex port : storage) {
        if (const LidBlock block = model.lids.block(port); block.size > 0)
            gatherer.gather(port, lfts.column(block.base));
    }
    return lfts;
}

}  // namespace ibweave
