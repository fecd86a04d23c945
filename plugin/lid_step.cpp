#include "plugin/lid_step.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <stdexcept>

#include "plan/addressing.hpp"
#include "plugin/live_fabric.hpp"
#include "support/stopwatch.hpp"

namespace ibweave {

namespace {

LidRecords read_lid_store(osm_lid_mgr_t& lid_manager) {
    cl_qlist_t guids;
    cl_qlist_init(&guids);
    if (osm_db_guid2lid_guids(lid_manager.p_g2l, &guids) != 0)
        throw std::runtime_error("guid2lid cannot be listed");
    LidRecords records;
    while (cl_is_qlist_empty(&guids) == 0) {
        const std::unique_ptr<osm_db_guid_elem_t, void (*)(void*)> entry(
            reinterpret_cast<osm_db_guid_elem_t*>(cl_qlist_remove_head(&guids)), std::free);
        std::uint16_t first = 0;
        std::uint16_t last = 0;
        if (osm_db_guid2lid_get(lid_manager.p_g2l, entry->guid, &first, &last) == 0 &&
            first <= last) {
            records[Guid{entry->guid}] = {Lid{first}, last - first + 1U};
        }
    }
    return records;
}

/// OpenSM rewrites and syncs the file only if a record has got a new value since it last did.
void write_lid_store(osm_lid_mgr_t& lid_manager, const LidRecords& records, bool is_unchanged) {
    if (!is_unchanged) osm_db_clear(lid_manager.p_g2l);
    std::ranges::fill(lid_manager.used_lids, 0);
    for (const auto& [guid, block] : records) {
        osm_db_guid2lid_set(lid_manager.p_g2l, number(guid), static_cast<std::uint16_t>(block.base),
                            static_cast<std::uint16_t>(block.last()));
        std::fill_n(&lid_manager.used_lids[number(block.base)], block.size, 1);
    }
}

/// A standby's records date from its own start, and the master may have moved LIDs since.
LidRecords without_stale_records(LidRecords records, const Fabric& fabric) {
    LidRecords live;
    std::vector<bool> in_use(0x10000 + (1U << largest_lmc));
    for (const Endpoint& port : fabric.endpoints()) {
        if (port.lid == no_lid || port.lid > last_unicast_lid) continue;
        live[port.guid] = {port.lid, 1U << port.lmc};
        std::fill_n(in_use.begin() + number(port.lid), 1U << port.lmc, true);
    }
    std::erase_if(records, [&](const auto& record) {
        const auto first = in_use.begin() + number(record.second.base);
        return std::count(first, first + record.second.size, true) > 0;
    });
    live.merge(records);
    return live;
}

}  // namespace

LidStep::LidStep(osm_opensm_t& opensm, Settings settings, Log log)
    : opensm_(opensm),
      settings_(std::move(settings)),
      log_(std::move(log)),
      operator_honours_file_(opensm.subn.opt.honor_guid2lid_file != 0) {}

bool LidStep::should_renumber() {
    osm_subn_t& live = opensm_.subn;
    bool asked = settings_.renumber;
    if (live.first_time_master_sweep != 0 || live.sm_state != IB_SMINFO_STATE_MASTER) {
        // The LID manager would throw the result away, so its renumbering is done here instead.
        asked = std::exchange(live.opt.reassign_lids, FALSE) != 0 || asked;
    }
    if (!asked || live.coming_out_of_standby == 0) return asked;
    log_(Notice::NotRenumbering, "not renumbering, as this SM is taking over a running subnet");
    return false;
}

void LidStep::run(Controller& controller, const SiteLists& site, const Workers& workers) {
    osm_subn_t& subnet = opensm_.subn;
    osm_db_domain_t* file = opensm_.sm.lid_mgr.p_g2l;
    const bool taking_over = subnet.coming_out_of_standby != 0;
    // At its start OpenSM has dropped the records that do not suit its own LMC, which may not be
    // ours.
    const bool is_start = !std::exchange(has_run_, true);
    if (taking_over ? operator_honours_file_ : is_start) {
        osm_db_clear(file);
        osm_db_restore(file);
    }
    try {
        const ExclusiveLock lock(opensm_);
        if (!assign(controller, site, workers)) return;
    } catch (...) {
        settings_.keep_lids(subnet.opt.lmc);
        throw;
    }
    // An SM that leaves standby wipes the database, and reloads it only on this condition.
    if (taking_over) {
        osm_db_store(file, subnet.opt.fsync_high_avail_files);
        subnet.opt.honor_guid2lid_file = TRUE;
    }
}

bool LidStep::assign(Controller& controller, const SiteLists& site, const Workers& workers) {
    Stopwatch stopwatch;
    std::optional<LiveFabric> live = read_live_fabric(opensm_.subn, site, workers, log_nothing);
    if (!live) return false;
    osm_lid_mgr_t& lid_manager = opensm_.sm.lid_mgr;
    const bool taking_over = opensm_.subn.coming_out_of_standby != 0;
    LidRecords records = read_lid_store(lid_manager);
    if (taking_over && !operator_honours_file_)
        records = without_stale_records(std::move(records), live->fabric);

    const EndpointIndex ports = live->fabric.endpoint_count();
    settings_.renumber = should_renumber();
    const Survey& survey = controller.survey(std::move(live->fabric), workers);
    const Assignment assignment = address_fabric(survey.topology, records, settings_, log_);
    settings_.keep_lids(assignment.lids.lmc());
    write_lid_store(lid_manager, assignment.records, !taking_over && assignment.records == records);
    opensm_.subn.opt.lmc = static_cast<std::uint8_t>(assignment.lids.lmc());

    log_(Notice::Information,
         fmt::format("LIDs at LMC {}: ports kept {}, moved {}, new {}, in {:.3f} s",
                     assignment.lids.lmc(), assignment.kept, assignment.moved,
                     ports - assignment.kept - assignment.moved, stopwatch.lap()));
    return true;
}

}  // namespace ibweave
