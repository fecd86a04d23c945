#pragma once

#include "subnet/driver.hpp"
#include "update/mft_update.hpp"

namespace ibweave {

/// All that holds for one fabric. Its members refer to each other, so it never moves.
struct SubnetDriver::Sweep {
    Sweep(std::shared_ptr<const Fabric> swept, LidMap addresses, DrainRequest asked,
          const PoorCables& poor, const Topology& topology, const Settings& settings)
        : fabric(std::move(swept)),
          lids(std::move(addresses)),
          drains(std::move(asked)),
          exclusion(drains.decide(poor)),
          service(exclusion.is_empty()
                      ? nullptr
                      : std::make_unique<const ServiceFabric>(*fabric, lids, exclusion)),
          request{{served(), service ? service->lids() : lids, Demand::uniform(served()),
                   settings.ignore_speeds, Workers(settings.threads)},
                  service ? Topology(served(), Workers(settings.threads)) : topology,
                  settings.vls},
          traffic(served(), settings.jobs.get()) {}

    const Fabric& served() const { return service ? service->fabric() : *fabric; }

    template <typename SomeGroup>
    SomeGroup in_service(SomeGroup group) const {
        return service ? carry_over(std::move(group), *fabric, served()) : std::move(group);
    }

    MulticastTree for_switches(MulticastTree tree) const {
        return service ? service->extend(std::move(tree)) : std::move(tree);
    }

    std::shared_ptr<const Fabric> fabric;
    LidMap lids;
    DrainRequest drains;
    Exclusion exclusion;
    std::unique_ptr<const ServiceFabric> service;  ///< Null while all parts are in service.
    Request request;
    KnownTraffic traffic;
    std::optional<Candidate> chosen;
    std::map<Lid, StoredTree> old_trees;
    std::optional<MulticastRouter> router;  ///< Made when the first group comes.
    std::optional<MftUpdate> mft_update;
    std::optional<Preparation> preparation;
    double verify_seconds = 0;
    std::optional<MulticastRouter::Recabling> recabling;
    bool is_first = false;  ///< Since the start, or since a run was resumed.
    bool is_planned_ahead = false;
    bool is_for_jobs_only = false;
    bool is_in_state = false;
    bool is_judged = false;
};

}  // namespace ibweave
