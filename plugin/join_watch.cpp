// How OpenSM is kept from its own step for a join.
//
// Idea. The SA signals the sweeping thread, which then does nothing if `disable_multicast` is set.
// So that option is set from a request until it is served. The thread may have taken the signal and
// not yet looked at the option, so it is then woken with no signal, and the option stays until it
// has come round to that. Only the ClassPortInfo shows the option, and a query for that has it
// cleared at once.
//
// Invariant. The option is the site's own in each heavy sweep and in each answer of the SA. If
// OpenSM's step runs all the same, it costs only its writes.

#include "plugin/join_watch.hpp"

#include <bit>

#include "plugin/live_groups.hpp"

namespace ibweave {

namespace {

constexpr std::chrono::milliseconds time_between_looks{10};

/// To test the event also resets it, so it is set again.
bool is_still_set(cl_event_t& event) {
    if (cl_event_wait_on(&event, 0, FALSE) == CL_TIMEOUT) return false;
    cl_event_signal(&event);
    return true;
}

}  // namespace

JoinWatch::JoinWatch(osm_opensm_t& opensm, std::function<void()> wake)
    : opensm_(opensm), wake_(std::move(wake)) {
    interceptions_.emplace_back(opensm.disp, opensm.sa.cpi_disp_h,
                                std::bind_front(&JoinWatch::handle_class_query, this));
    const bool has_own_thread = opensm.sa_set_disp_initialized != 0;
    interceptions_.emplace_back(has_own_thread ? opensm.sa_set_disp : opensm.disp,
                                has_own_thread ? opensm.sa.mcmr_set_disp_h : opensm.sa.mcmr_disp_h,
                                std::bind_front(&JoinWatch::handle_request, this));
}

std::vector<MemberRequest> JoinWatch::take() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(requests_, {});
}

void JoinWatch::step_in() {
    const std::scoped_lock lock(mutex_);
    if (!is_in_ && opensm_.subn.opt.disable_multicast != 0) return;
    is_in_ = true;
    if (is_handling_) disable_multicast();
    drop_opensms_signal();
}

void JoinWatch::step_aside() {
    const std::scoped_lock lock(mutex_);
    is_in_ = false;
    restore_multicast();
}

std::optional<JoinWatch::Time> JoinWatch::rest() {
    const std::scoped_lock lock(mutex_);
    if (!is_multicast_disabled_ || is_handling_) return std::nullopt;
    if (!std::exchange(has_woken_the_sweeper_, true)) {
        drop_opensms_signal();
        cl_event_signal(&opensm_.sm.signal_event);
    } else if (!is_still_set(opensm_.sm.signal_event)) {
        restore_multicast();
        return std::nullopt;
    }
    return std::chrono::steady_clock::now() + time_between_looks;
}

void JoinWatch::handle_request(osm_madw_t& mad, const Interception& next) {
    const ib_sa_mad_t& query = *osm_madw_get_sa_mad_ptr(&mad);
    if (query.method != IB_MAD_METHOD_SET && query.method != IB_MAD_METHOD_DELETE)
        return next.pass_on(mad);
    const auto& record = *static_cast<const ib_member_rec_t*>(ib_sa_mad_get_payload_ptr(&query));
    MemberRequest request{std::bit_cast<Mgid>(record.mgid.raw),
                          Guid{cl_ntoh64(record.port_gid.unicast.interface_id)}};
    const std::scoped_lock alone(handlers_mutex_);
    std::unique_lock lock(mutex_);
    is_handling_ = true;
    if (is_in_) disable_multicast();
    lock.unlock();
    const Lid before = mlid_of(request.mgid);
    next.pass_on(mad);
    if (const Lid after = mlid_of(request.mgid); after != before)
        request.founded_or_deleted = after != no_lid ? after : before;
    lock.lock();
    is_handling_ = has_woken_the_sweeper_ = false;
    requests_.push_back(request);
    lock.unlock();
    wake_();
}

void JoinWatch::handle_class_query(osm_madw_t& mad, const Interception& next) {
    const std::scoped_lock alone(handlers_mutex_);
    std::unique_lock lock(mutex_);
    if (is_in_) drop_opensms_signal();
    restore_multicast();
    lock.unlock();
    next.pass_on(mad);
}

Lid JoinWatch::mlid_of(const Mgid& mgid) const {
    const ExclusiveLock lock(opensm_);
    return live_mlid_of(opensm_.subn, mgid);
}

void JoinWatch::disable_multicast() {
    if (!std::exchange(is_multicast_disabled_, true)) opensm_.subn.opt.disable_multicast = TRUE;
}

void JoinWatch::restore_multicast() {
    if (std::exchange(is_multicast_disabled_, false)) opensm_.subn.opt.disable_multicast = FALSE;
}

void JoinWatch::drop_opensms_signal() {
    const SpinLock lock = hold(opensm_.sm.signal_lock);
    opensm_.sm.signal_mask &= ~(1U << OSM_SIGNAL_IDLE_TIME_PROCESS_REQUEST);
}

}  // namespace ibweave
