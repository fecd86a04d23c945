#pragma once

#include <endian.h>

#include "wire_control.hpp"

namespace ibweave::testing {

/// Tells, inside one SM, where its SMPs go and what sick switches do to them.
class SickWire {
public:
    using NodeNumber = WireControl::NodeNumber;
    using Effect = Sickness::Effect;

    struct Fate {
        std::uint64_t node_guid = 0;  ///< Of the destination, or 0 if that is unknown.
        Effect effect = Effect::None;
    };

    SickWire(const char* control_file, std::uint64_t own_node_guid)
        : control_(WireControl::map(control_file)), origin_(control_->find(own_node_guid)) {}

    std::chrono::milliseconds loss_delay() const { return control_->loss_delay; }

    bool is_fatal(const umad_smp& request) const {
        return writes_an_lft(request) && control_->lft_writes + 1 == control_->fatal_lft_write;
    }

    Fate fate_of(const umad_smp& request, std::uint16_t lid) {
        if (writes_an_lft(request)) ++control_->lft_writes;
        const Route route = is_directed(request) ? follow(request) : route_to(lid);
        return {control_->nodes[route.end].guid,
                route.is_cut ? Effect::Silent : effect_on(request, sickness_of(route.end))};
    }

    bool loses_traps_of(std::uint16_t lid) const { return route_to(lid).is_cut; }

    void learn_lid_from(const umad_smp& answer) {
        constexpr std::size_t lid_offset = 16;
        if (is_directed(answer) && be16toh(answer.attr_id) == Sickness::port_info &&
            (be32toh(answer.attr_mod) & 0xff) == 0)
            control_->owner_of_lid[answer.data[lid_offset] << 8 | answer.data[lid_offset + 1]] =
                follow(answer).end;
    }

private:
    struct Route {
        NodeNumber end = 0;
        bool is_cut = false;
    };

    static bool writes_an_lft(const umad_smp& smp) {
        return smp.method == UMAD_METHOD_SET && be16toh(smp.attr_id) == Sickness::lft;
    }

    static bool is_directed(const umad_smp& smp) {
        return smp.mgmt_class == UMAD_CLASS_SUBN_DIRECTED_ROUTE;
    }

    Sickness sickness_of(NodeNumber node) const {
        const Sickness sickness = control_->nodes[node].sickness;
        return sickness.onset <= control_->lft_writes ? sickness : Sickness{};
    }

    Route route_to_node(NodeNumber node) const {
        return {node, sickness_of(node).effect == Effect::Silent};
    }

    Route route_to(std::uint16_t lid) const { return route_to_node(control_->owner_of_lid[lid]); }

    Route follow(const umad_smp& smp) const {
        Route route = route_to_node(origin_);
        for (unsigned hop = 1; hop <= smp.hop_cnt; ++hop) {
            const Route next =
                route_to_node(control_->nodes[route.end].peers[smp.initial_path[hop]]);
            route = {next.end, route.is_cut || next.is_cut};
        }
        return route;
    }

    Effect effect_on(const umad_smp& request, Sickness sickness) {
        const auto matches = [](unsigned wanted, unsigned found) {
            return wanted == Sickness::any || wanted == found;
        };
        return sickness.effect != Effect::None &&
                       matches(sickness.attribute, be16toh(request.attr_id)) &&
                       matches(sickness.method, request.method) &&
                       control_->random() % 100 < sickness.percent
                   ? sickness.effect
                   : Effect::None;
    }

    WireControl::Mapping control_;
    NodeNumber origin_;
};

}  // namespace ibweave::testing
