#include "plugin/smp_queue.hpp"

#include <utility>

namespace ibweave {

bool has_smps_outstanding(osm_opensm_t& opensm) {
    pthread_mutex_lock(&opensm.stats.mutex);
    const bool has_some = opensm.stats.qp0_mads_outstanding != 0;
    pthread_mutex_unlock(&opensm.stats.mutex);
    return has_some;
}

std::optional<ib_net64_t> next_in_queue(osm_opensm_t& opensm) {
    const SpinLock lock = hold(opensm.vl15.lock);
    if (cl_is_qlist_empty(&opensm.vl15.rfifo) != 0) return std::nullopt;
    const auto* mad = reinterpret_cast<const osm_madw_t*>(cl_qlist_head(&opensm.vl15.rfifo));
    return ib_net64_t{osm_madw_get_smp_ptr(mad)->trans_id};
}

bool has_mft_writes_queued(osm_opensm_t& opensm) {
    const SpinLock lock = hold(opensm.vl15.lock);
    if (cl_is_qlist_empty(&opensm.vl15.rfifo) != 0) return false;
    const auto* mad = reinterpret_cast<const osm_madw_t*>(cl_qlist_tail(&opensm.vl15.rfifo));
    return osm_madw_get_smp_ptr(mad)->attr_id == IB_MAD_ATTR_MCAST_FWD_TBL;
}

void withdraw_smps(osm_opensm_t& opensm,
                   const std::function<bool(const osm_madw_t&)>& is_withdrawn) {
    cl_qlist_t& queue = opensm.vl15.rfifo;
    const SpinLock lock = hold(opensm.vl15.lock);
    for (cl_list_item_t* item = cl_qlist_head(&queue); item != cl_qlist_end(&queue);) {
        auto* mad = reinterpret_cast<osm_madw_t*>(std::exchange(item, cl_qlist_next(item)));
        if (!is_withdrawn(*mad)) continue;
        cl_qlist_remove_item(&queue, &mad->list_item);
        osm_mad_pool_put(&opensm.mad_pool, mad);
        osm_stats_dec_qp0_outstanding(&opensm.stats);
    }
}

}  // namespace ibweave
