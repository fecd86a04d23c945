#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "control/controller.hpp"
#include "control/options.hpp"
#include "plugin/opensm.hpp"
#include "plugin/switch_record.hpp"

namespace ibweave {

/// Hands OpenSM the SLs, SL-to-VL tables and VL arbitration that the tables need, or those of the
/// multicast priority VL. OpenSM's lock keeps the subnet from changing under its hooks.
class VlStep {
public:
    /// `live` and `controller` must outlive the step.
    VlStep(const osm_subn_t& live, const Controller& controller, const LiveOptions& options,
           Log log);

    /// OpenSM sends far fewer packets if the hooks are not set.
    bool is_needed() const { return vls_asked_ > 1 || priority_sl_; }

    /// Of the VLs asked for, those that are safe in this fabric. Logs when that changes.
    unsigned usable_vls();

    /// Logs which of the site's QoS settings the hooks override, when that changes.
    void report_replaced_settings();

    /// Ports, each with the code for the VLs that it runs.
    using RunningVls = std::vector<std::pair<osm_physp_t*, std::uint8_t>>;

    /// OpenSM cuts the SL-to-VL tables down to the VLs that a port runs, and raises that number
    /// only later in the sweep. This has its records show the raised number, and returns the true
    /// ones.
    RunningVls show_due_vls() const;
    static void show_running_vls(const RunningVls& running);

    std::uint8_t path_sl(std::uint8_t sites_sl, Lid source, Lid destination) const noexcept;
    void map_sls(const osm_physp_t& port, Port in, Port out, ib_slvl_table_t& map) const noexcept;

    /// Files the table as unconfirmed if OpenSM is going to send it. To a switch that ignores such
    /// tables, OpenSM is left nothing new to send.
    void note_map(const osm_physp_t& port, Port in, ib_slvl_table_t& map,
                  SwitchRecords& records) const;

    /// `block` is numbered from 0, as OpenSM does.
    void arbitrate(const osm_physp_t& port, unsigned block,
                   std::span<ib_vl_arb_element_t> entries) const noexcept;

private:
    const Sweep& sweep() const { return controller_.rollout()->sweep(); }
    bool routed_on_vls() const {
        return controller_.rollout() != nullptr && sweep().unicast().vls.count > 1;
    }

    const osm_subn_t& live_;
    const Controller& controller_;
    Log log_;
    unsigned vls_asked_;
    std::optional<std::uint8_t> priority_sl_;
    std::string last_complaint_;
    std::vector<std::string> replaced_settings_;
};

}  // namespace ibweave
