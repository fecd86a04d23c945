#include "control/offline_subnet.hpp"

#include "plan/addressing.hpp"
#include "plan/job_layer.hpp"

namespace ibweave {

OfflineSubnet::OfflineSubnet(Settings settings, Log log, PreviousRun previous,
                             Algorithms algorithms)
    : intent{std::move(settings)},
      controller(log, std::move(algorithms)),
      log_(std::move(log)),
      first_records_(std::move(previous.records)),
      groups_(std::move(previous.groups)) {
    controller.resume(epoch_of(std::move(previous.state)));
}

void OfflineSubnet::sweep(Fabric fabric, const GroupReader& read_groups, MftLimit limit) {
    const Survey& survey = controller.survey(std::move(fabric), Workers(intent.settings.threads));
    assignment_ = address_fabric(survey.topology, records(), intent.settings, log_);
    const LidMap& lids = assignment_->lids;
    intent.settings.keep_lids(lids.lmc());
    const auto groups = read_groups ? read_groups(*survey.fabric, lids) : std::vector<Group>{};
    route_lfts({survey, lids});
    route_groups(groups, limit);
}

Rollout& OfflineSubnet::route_lfts(const Observation& observation) {
    const std::shared_ptr<const Fabric>& fabric = observation.survey.fabric;
    if (const auto earlier = std::exchange(groups_fabric_, fabric)) {
        for (RoutedGroup& group : groups_) group = carry_over(std::move(group), *earlier, *fabric);
    }
    Rollout& rollout = controller.commit(controller.propose(observation, intent));
    intent.rebalance = false;
    intent.ready_job_routes = nullptr;
    return rollout;
}

bool OfflineSubnet::improve_jobs() {
    intent.ready_job_routes = find_job_routes(last(), Workers(intent.settings.threads));
    return intent.ready_job_routes != nullptr;
}

const std::vector<RoutedGroup>& OfflineSubnet::route_groups(std::span<const Group> groups,
                                                            MftLimit limit) {
    Rollout& rollout = *controller.rollout();
    groups_ = rollout.trees().route_all(groups, groups_, limit);
    SwitchWriter nowhere;
    rollout.advance(nowhere, NewLinks::Active);
    return groups_;
}

std::vector<RoutedGroup> OfflineSubnet::usable_groups() const {
    std::vector<RoutedGroup> groups = groups_;
    for (RoutedGroup& group : groups)
        group = last().scene().usable.restrict_group(std::move(group));
    return groups;
}

const Rollout& OfflineSubnet::rollout() const {
    if (controller.rollout() == nullptr) throw std::logic_error("the subnet is not routed");
    return *controller.rollout();
}

TableSet fresh_tables(const Fabric& fabric, const Settings& settings, std::span<const Group> groups,
                      const Log& log) {
    OfflineSubnet subnet(settings, log);
    subnet.sweep(fabric, [&](const Fabric&, const LidMap&) {
        return std::vector(groups.begin(), groups.end());
    });
    const UnicastRouting& unicast = subnet.unicast();
    return {subnet.lids(),   unicast.lfts, subnet.mfts(),
            subnet.groups(), unicast.vls,  unicast.path_selection};
}

}  // namespace ibweave
