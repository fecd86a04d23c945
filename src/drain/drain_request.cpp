#include "drain/drain_request.hpp"

namespace ibweave {

namespace {

bool has_part(const SnapshotView& view, const Fabric& fabric, LinkIndex part) {
    const Link& link = fabric.links()[part];
    return link.leads_to_switch() ? view.known_links()[part] : view.row_of(link.owner) != no_index;
}

}  // namespace

DrainRequest::DrainRequest(const Fabric& fabric, const LidMap& lids,
                           std::span<const std::string> names, const SnapshotView* usable)
    : fabric_(&fabric), drains_(find_drains(fabric, lids, names)), is_new_(drains_.size()) {
    if (usable == nullptr) return;
    for (std::size_t index = 0; index < drains_.size(); ++index)
        is_new_[index] =
            drains_[index].link != no_index && has_part(*usable, fabric, drains_[index].link);
}

Exclusion DrainRequest::decide(const PoorCables& poor) {
    std::vector<Drain*> in_order;
    for (const bool are_new : {false, true}) {
        for (std::size_t index = 0; index < drains_.size(); ++index) {
            if (drains_[index].state == Drain::State::Drained && is_new_[index] == are_new)
                in_order.push_back(&drains_[index]);
        }
    }
    return exclude(*fabric_, in_order, poor);
}

void DrainRequest::keep_waiting(std::span<const Drain> earlier, bool is_calm) {
    std::map<std::string, std::string> waited;
    for (const Drain& drain : earlier) {
        if (drain.state == Drain::State::Waiting) waited[drain.name] = drain.cause;
    }
    for (std::size_t index = 0; index < drains_.size(); ++index)
        is_calm = is_calm && (!is_new_[index] || waited.contains(drains_[index].name));
    for (std::size_t index = 0; !is_calm && index < drains_.size(); ++index) {
        if (!is_new_[index] || !waited.contains(drains_[index].name)) continue;
        drains_[index].state = Drain::State::Waiting;
        drains_[index].cause = waited.at(drains_[index].name);
    }
}

bool DrainRequest::postpone_new_ones(const std::string& cause) {
    bool found = false;
    for (std::size_t index = 0; index < drains_.size(); ++index) {
        if (drains_[index].state != Drain::State::Drained || !is_new_[index]) continue;
        drains_[index].state = Drain::State::Waiting;
        drains_[index].cause = cause;
        found = true;
    }
    return found;
}

std::vector<std::string> drains_behind(const UnicastState& state) {
    std::vector<std::string> names;
    if (!state.whole) return names;
    std::map<Guid, const LftSnapshot::Switch*> usable;
    for (const LftSnapshot::Switch& node : state.installed.switches) usable[node.guid] = &node;
    const std::vector<LftSnapshot::Switch>& switches = state.whole->lfts.switches;
    for (const LftSnapshot::Switch& node : switches) {
        if (!usable.contains(node.guid)) {
            names.push_back(drain_name({node.guid, management_port}));
            continue;
        }
        const std::vector<LftSnapshot::Cable>& used = usable[node.guid]->cables;
        for (const LftSnapshot::Cable& cable : node.cables) {
            const CableEnd far{switches[cable.peer].guid, cable.peer_port};
            if (CableEnd(node.guid, cable.port) < far && usable.contains(far.first) &&
                std::ranges::count(used, cable.port, &LftSnapshot::Cable::port) == 0)
                names.push_back(drain_name({node.guid, cable.port}));
        }
    }
    return names;
}

}  // namespace ibweave
