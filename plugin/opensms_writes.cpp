#include "plugin/opensms_writes.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace ibweave {

namespace {

/// OpenSM's copy of each of these changes only with an answer, so a later sweep sends it again.
bool may_be_withdrawn(const osm_madw_t& mad, QueueWatch::Scope scope) {
    static constexpr std::array<ib_net16_t, 2> tables{IB_MAD_ATTR_LIN_FWD_TBL,
                                                      IB_MAD_ATTR_MCAST_FWD_TBL};
    static constexpr std::array<ib_net16_t, 4> settings{
        IB_MAD_ATTR_PORT_INFO, IB_MAD_ATTR_SWITCH_INFO, IB_MAD_ATTR_SLVL_TABLE,
        IB_MAD_ATTR_VL_ARBITRATION};
    const ib_smp_t& smp = *osm_madw_get_smp_ptr(&mad);
    // The plugin's own SMPs have a message for their timeouts.
    return smp.method == IB_MAD_METHOD_SET && mad.fail_msg == CL_DISP_MSGID_NONE &&
           (std::ranges::count(tables, smp.attr_id) > 0 ||
            (scope == QueueWatch::Scope::Sweep && std::ranges::count(settings, smp.attr_id) > 0));
}

}  // namespace

void ForcedWrites::hide(osm_subn_t& subnet) {
    const auto take = [&](unsigned& mark) {
        if (mark != 0) hidden_.emplace_back(&mark, std::exchange(mark, 0));
    };
    take(subnet.need_update);
    for_each_in<osm_node_t>(subnet.node_guid_tbl, [&](osm_node_t& node) {
        // This one is for the LFT and the SL-to-VL tables alone, so it is not needed again.
        if (node.sw != nullptr) node.sw->need_update = 0;
        for (unsigned port = 0; subnet.opt.qos != 0 && port < node.physp_tbl_size; ++port)
            take(node.physp_table[port].need_update);
    });
}

void ForcedWrites::show() {
    for (const auto& [mark, value] : std::exchange(hidden_, {})) *mark = value;
}

void QueueWatch::begin(Scope scope) {
    const std::scoped_lock lock(mutex_);
    scope_ = scope;
}

bool QueueWatch::end() {
    const std::scoped_lock lock(mutex_);
    scope_ = Scope::Nothing;
    return std::exchange(has_given_up_, false);
}

void QueueWatch::poll() {
    const std::scoped_lock lock(mutex_);
    if (scope_ == Scope::Nothing || opensm_.subn.subnet_initialization_error == 0) return;
    has_given_up_ = scope_ == Scope::Sweep;
    cl_qlist_t& queue = opensm_.vl15.rfifo;
    cl_spinlock_acquire(&opensm_.vl15.lock);
    for (cl_list_item_t* item = cl_qlist_head(&queue); item != cl_qlist_end(&queue);) {
        auto* mad = reinterpret_cast<osm_madw_t*>(std::exchange(item, cl_qlist_next(item)));
        if (!may_be_withdrawn(*mad, scope_)) continue;
        cl_qlist_remove_item(&queue, &mad->list_item);
        osm_mad_pool_put(&opensm_.mad_pool, mad);
        osm_stats_dec_qp0_outstanding(&opensm_.stats);
    }
    cl_spinlock_release(&opensm_.vl15.lock);
}

}  // namespace ibweave
