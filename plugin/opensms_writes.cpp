#include "plugin/opensms_writes.hpp"

#include <utility>

namespace ibweave {

namespace {

/// An answer takes microseconds, so after this many every place on the wire has a lost SMP. OpenSM
/// flags no loss of a QoS table, and any other only when the kernel has given up.
constexpr unsigned polls_until_stuck = 4;

/// OpenSM sends each of these again in a later sweep, unless it has had an answer.
bool may_be_withdrawn(const osm_madw_t& mad, const QueueWatch::Scope& scope) {
    const ib_smp_t& smp = *osm_madw_get_smp_ptr(&mad);
    if (smp.method != IB_MAD_METHOD_SET || !is_opensms_own(mad)) return false;
    switch (smp.attr_id) {
        case IB_MAD_ATTR_LIN_FWD_TBL:
        case IB_MAD_ATTR_MCAST_FWD_TBL:
            return true;
        case IB_MAD_ATTR_SLVL_TABLE:
            return scope.has_settings || (scope.vls_of && scope.vls_of->find_switch(node_of(mad)));
        case IB_MAD_ATTR_PORT_INFO:
        case IB_MAD_ATTR_SWITCH_INFO:
        case IB_MAD_ATTR_VL_ARBITRATION:
            return scope.has_settings;
        default:
            return false;
    }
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
    scope_ = std::move(scope);
}

bool QueueWatch::end() {
    const std::scoped_lock lock(mutex_);
    scope_.reset();
    return std::exchange(has_given_up_, false);
}

bool QueueWatch::poll() {
    const std::scoped_lock lock(mutex_);
    const std::optional<ib_net64_t> next = next_in_queue(opensm_);
    polls_waiting_ = next && std::exchange(next_smp_, next) == next ? polls_waiting_ + 1 : 0;
    const bool is_stuck = polls_waiting_ >= polls_until_stuck;
    boolean_t& has_errors = opensm_.subn.subnet_initialization_error;
    if (!scope_ || (has_errors == 0 && !is_stuck)) return is_stuck;
    withdraw_smps(opensm_, [&](const osm_madw_t& mad) {
        if (!may_be_withdrawn(mad, *scope_)) return false;
        has_errors = TRUE;
        has_given_up_ |= scope_->has_settings;
        return true;
    });
    return is_stuck;
}

}  // namespace ibweave
