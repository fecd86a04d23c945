#include "plugin/trap_watch.hpp"

#include <cstring>
#include <utility>

namespace ibweave {

void TrapWatch::Traps::add(Traps others) {
    issuers.merge(others.issuers);
    if (!first || (others.first && others.first < first)) first = others.first;
}

TrapWatch::TrapWatch(osm_opensm_t& opensm, std::function<void()> wake)
    : wake_(std::move(wake)),
      interception_(opensm.disp, opensm.sm.trap_disp_h,
                    [this](osm_madw_t& mad, const Interception& self) {
                        note(mad);
                        self.pass_on(mad);
                    }) {}

TrapWatch::Traps TrapWatch::take() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(traps_, {});
}

void TrapWatch::note(const osm_madw_t& mad) {
    ib_mad_notice_attr_t notice{};
    std::memcpy(&notice, osm_madw_get_smp_ptr(&mad)->data, IB_SMP_DATA_SIZE);
    if (ib_notice_is_generic(&notice) == 0 ||
        cl_ntoh16(notice.g_or_v.generic.trap_num) != SM_LINK_STATE_CHANGED_TRAP)
        return;
    std::unique_lock lock(mutex_);
    traps_.add({{Lid{cl_ntoh16(notice.issuer_lid)}}, std::chrono::steady_clock::now()});
    lock.unlock();
    wake_();
}

}  // namespace ibweave
