#pragma once

// OpenSM's headers, made fit for C++.

// These come first so that the renaming below cannot reach them.
#include <cmath>
#include <cstddef>
#include <cstdlib>
#include <memory>

// The layout of OpenSM's structures depends on this header, which the others include too late.
#include <opensm/osm_config.h>

// A member of osm_event_plugin_t is called `delete`.
#define delete destroy
#include <opensm/osm_opensm.h>
#undef delete

#include <opensm/osm_db_pack.h>
#include <opensm/osm_msgdef.h>
#include <opensm/osm_multicast.h>
#include <opensm/osm_partition.h>
#include <opensm/osm_version.h>

// OpenSM exports these, but installs no header for them.
extern "C" {
int osm_mcast_mgr_process(osm_sm_t* sm, boolean_t config_all);
int osm_qos_setup(osm_opensm_t* opensm);
int wait_for_pending_transactions(osm_stats_t* stats);
}

namespace ibweave {

/// Holds OpenSM's lock on the subnet.
class ExclusiveLock {
public:
    explicit ExclusiveLock(osm_opensm_t& opensm) : lock_(opensm.lock) {
        cl_plock_excl_acquire(&lock_);
    }
    ExclusiveLock(const ExclusiveLock&) = delete;
    ExclusiveLock& operator=(const ExclusiveLock&) = delete;
    ~ExclusiveLock() { cl_plock_release(&lock_); }

private:
    cl_plock_t& lock_;
};

/// Gives up that lock for a while.
class ReleasedLock {
public:
    explicit ReleasedLock(osm_opensm_t& opensm) : lock_(opensm.lock) { cl_plock_release(&lock_); }
    ReleasedLock(const ReleasedLock&) = delete;
    ReleasedLock& operator=(const ReleasedLock&) = delete;
    ~ReleasedLock() { cl_plock_excl_acquire(&lock_); }

private:
    cl_plock_t& lock_;
};

/// OpenSM takes each lost Set for an error of the sweep, although we mend it.
class BorrowedErrorFlag {
public:
    explicit BorrowedErrorFlag(osm_subn_t& subnet)
        : flag_(subnet.subnet_initialization_error), before_(flag_) {}
    BorrowedErrorFlag(const BorrowedErrorFlag&) = delete;
    BorrowedErrorFlag& operator=(const BorrowedErrorFlag&) = delete;
    ~BorrowedErrorFlag() { flag_ = before_; }

private:
    boolean_t& flag_;
    boolean_t before_;
};

using SpinLock = std::unique_ptr<cl_spinlock_t, void (*)(cl_spinlock_t*)>;

inline SpinLock hold(cl_spinlock_t& lock) {
    cl_spinlock_acquire(&lock);
    return {&lock, cl_spinlock_release};
}

/// Waits until each SMP is answered or has timed out. The caller has the lock, which the answers
/// need. False if OpenSM is told to exit.
inline bool await_answers(osm_opensm_t& opensm) {
    const ReleasedLock released(opensm);
    return wait_for_pending_transactions(&opensm.stats) == 0;
}

/// Has OpenSM call the unicast hook soon, with no discovery. The caller has the lock.
inline void signal_reroute(osm_opensm_t& opensm) {
    opensm.subn.force_reroute = TRUE;
    osm_sm_signal(&opensm.sm, OSM_SIGNAL_SWEEP);
}

/// The same with one.
inline void signal_discovery(osm_opensm_t& opensm) {
    opensm.subn.force_heavy_sweep = TRUE;
    osm_sm_signal(&opensm.sm, OSM_SIGNAL_SWEEP);
}

/// For a caller that has the lock on the subnet, and so cannot make the state stand.
inline bool is_master(const osm_opensm_t& opensm) {
    return osm_exit_flag == 0 && opensm.subn.sm_state == IB_SMINFO_STATE_MASTER;
}

/// Returns `use(state)`, during which the SM's state stands. Others take the lock on the subnet
/// while they have this one, so the caller must not have that.
template <typename Use>
auto with_sm_state(osm_opensm_t& opensm, Use use) {
    const SpinLock lock = hold(opensm.sm.state_lock);
    return use(unsigned{opensm.subn.sm_state});
}

/// Calls `visit` with each object of an OpenSM map. The map's item must be its first member.
template <typename Object, typename Visit>
void for_each_in(const cl_qmap_t& map, Visit visit) {
    for (cl_map_item_t* item = cl_qmap_head(&map); item != cl_qmap_end(&map);
         item = cl_qmap_next(item)) {
        visit(*reinterpret_cast<Object*>(item));
    }
}

}  // namespace ibweave
