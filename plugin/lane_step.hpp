#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "plugin/opensm.hpp"
#include "plugin/options.hpp"
#include "subnet/subnet.hpp"

namespace ibweave {

/// Hands OpenSM the service levels, lane maps and arbitration that the tables need, or those of the
/// multicast priority lane. OpenSM's lock keeps the subnet from changing under its hooks.
class LaneStep {
public:
    /// `live` and `subnet` must outlive the step.
    LaneStep(const osm_subn_t& live, const Subnet& subnet, const PluginOptions& options, Log log);

    /// OpenSM sends far fewer packets if the hooks are not set.
    bool is_needed() const { return lanes_asked_ > 1 || priority_level_; }

    /// Of the lanes asked for, those that are safe in this fabric. Logs when that changes.
    unsigned usable_lanes();

    std::uint8_t path_level(std::uint8_t sites_level, Lid source, Lid destination) const noexcept;
    void map_levels(const osm_physp_t& port, Port in, Port out,
                    ib_slvl_table_t& map) const noexcept;

    /// `block` is numbered from 0, as OpenSM does.
    void arbitrate(const osm_physp_t& port, unsigned block,
                   std::span<ib_vl_arb_element_t> entries) const noexcept;

private:
    bool routed_on_lanes() const { return subnet_.routed() && subnet_.unicast().lanes.count > 1; }

    const osm_subn_t& live_;
    const Subnet& subnet_;
    Log log_;
    unsigned lanes_asked_;
    std::optional<std::uint8_t> priority_level_;
    std::string last_complaint_;
};

}  // namespace ibweave
