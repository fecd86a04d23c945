#include "plugin/lid_store.hpp"

#include <algorithm>
#include <memory>
#include <stdexcept>

namespace ibweave {

LidRecords read_lid_store(osm_lid_mgr_t& manager) {
    cl_qlist_t guids;
    cl_qlist_init(&guids);
    if (osm_db_guid2lid_guids(manager.p_g2l, &guids) != 0)
        throw std::runtime_error("guid2lid cannot be listed");
    LidRecords records;
    while (cl_is_qlist_empty(&guids) == 0) {
        const std::unique_ptr<osm_db_guid_elem_t, void (*)(void*)> entry(
            reinterpret_cast<osm_db_guid_elem_t*>(cl_qlist_remove_head(&guids)), std::free);
        std::uint16_t first = 0;
        std::uint16_t last = 0;
        if (osm_db_guid2lid_get(manager.p_g2l, entry->guid, &first, &last) == 0 && first <= last) {
            records[Guid{entry->guid}] = {Lid{first}, last - first + 1U};
        }
    }
    return records;
}

void write_lid_store(osm_lid_mgr_t& manager, const LidRecords& records) {
    osm_db_clear(manager.p_g2l);
    std::ranges::fill(manager.used_lids, 0);
    for (const auto& [guid, block] : records) {
        osm_db_guid2lid_set(manager.p_g2l, number(guid), static_cast<std::uint16_t>(block.base),
                            static_cast<std::uint16_t>(block.last()));
        std::fill_n(&manager.used_lids[number(block.base)], block.size, 1);
    }
    // A manager that leaves standby wipes the database, and reloads it only on this condition.
    osm_subn_t& subnet = *manager.p_subn;
    if (subnet.coming_out_of_standby != 0) {
        osm_db_store(manager.p_g2l, subnet.opt.fsync_high_avail_files);
        subnet.opt.honor_guid2lid_file = TRUE;
    }
}

}  // namespace ibweave
