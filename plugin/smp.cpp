#include "plugin/smp.hpp"

#include <algorithm>

#include "plugin/live_fabric.hpp"
#include "plugin/smp_queue.hpp"

namespace ibweave {

namespace {

/// The next are posted from a thread that serves the SA too, and the wire should not wait for that.
constexpr std::size_t most_posted = 128;

BlockId id_of(const ib_smp_t& smp) {
    return {static_cast<Attribute>(cl_ntoh16(smp.attr_id)), cl_ntoh32(smp.attr_mod)};
}

bool is_accepted(const ib_smp_t& answer, const osm_subn_opt_t& options) {
    return ib_smp_get_status(&answer) == 0 || (answer.attr_id == IB_MAD_ATTR_SLVL_TABLE &&
                                               options.suppress_sl2vl_mad_status_errors != 0);
}

/// A switch may report an SL-to-VL table otherwise than it was set.
bool is_as_sent(const Smp& smp, const Block& answer) {
    return !smp.content || smp.id.attribute == Attribute::Sl2Vl || smp.content == answer;
}

}  // namespace

osm_madw_context_t context_of(const Smp& smp) {
    const osm_node_t& node = *smp.to->p_node;
    const ib_net64_t guid = osm_node_get_node_guid(&node);
    const boolean_t is_a_set = smp.content ? TRUE : FALSE;
    osm_madw_context_t context{};
    if (smp.id.attribute == Attribute::Sl2Vl)
        context.slvl_context = {guid, node.node_info.port_guid, is_a_set};
    else if (smp.id.attribute == Attribute::Mft)
        context.mft_context = {guid, is_a_set};
    else
        context.lft_context = {guid, is_a_set};
    return context;
}

void SmpWindow::listen() {
    const auto take_answer = [this](osm_madw_t& mad, const Interception& self) {
        if (file(mad, Reply::Answer)) self.pass_on(mad);
    };
    osm_sm_t& sm = opensm_.sm;
    for (auto* handle : {&sm.lft_disp_h, &sm.mft_disp_h, &sm.slvl_disp_h, &sm.nd_disp_h})
        answers_.emplace_back(opensm_.disp, *handle, take_answer);
    timeouts_.emplace(opensm_.disp,
                      [this](osm_madw_t& mad, const Interception&) { file(mad, Reply::Timeout); });
}

Smps SmpWindow::send(Smps& queue) {
    // No answer to one of OpenSM's own may be taken for ours.
    if (!await_answers(opensm_)) return {};
    queue_ = &queue;
    is_holding_back_ = false;
    fill();
    await_answers(opensm_);
    queue_ = nullptr;
    posted_.clear();
    return std::exchange(failed_, {});
}

void SmpWindow::hold_back() {
    if (queue_ == nullptr || std::exchange(is_holding_back_, true)) return;
    Smps withdrawn;
    withdraw_smps(opensm_, [&](const osm_madw_t& mad) {
        const auto ours = is_opensms_own(mad) ? posted_.end() : find(mad);
        if (ours == posted_.end()) return false;
        withdrawn.push_back(*ours);
        posted_.erase(ours);
        return true;
    });
    queue_->insert(queue_->begin(), withdrawn.begin(), withdrawn.end());
}

std::deque<SmpWindow::Posted>::iterator SmpWindow::find(const osm_madw_t& mad) {
    const BlockId id = id_of(*osm_madw_get_smp_ptr(&mad));
    return std::ranges::find_if(
        posted_, [&](const Smp& smp) { return smp.id == id && guid_of(*smp.to) == node_of(mad); });
}

/// False for the answer to one of our Gets, for which OpenSM's copy may have no room. The next SMP
/// is posted before OpenSM retires this one, so the wire does not look idle in between.
bool SmpWindow::file(const osm_madw_t& mad, Reply reply) {
    const ExclusiveLock lock(opensm_);
    const ib_smp_t& packet = *osm_madw_get_smp_ptr(&mad);
    const Block content = block_of(packet.data);
    const bool is_answered = reply == Reply::Answer && is_accepted(packet, opensm_.subn.opt);
    const auto record = records_.find(node_of(mad));
    if (is_answered && record != records_.end()) record->second.note_answer(id_of(packet), content);
    if (packet.attr_id == IB_MAD_ATTR_MCAST_FWD_TBL) has_heard_of_mfts_ = true;

    const auto ours = find(mad);
    if (ours == posted_.end()) return true;
    Posted smp = *ours;
    posted_.erase(ours);
    if (!is_answered || !is_as_sent(smp, content)) {
        smp.is_lost = reply == Reply::Timeout;
        fail(smp);
    }
    fill();
    return smp.content.has_value();
}

void SmpWindow::fail(Posted smp) {
    ++smp.tries;
    if (smp.is_lost) smp.waited += std::chrono::steady_clock::now() - smp.time;
    // A switch that has stored something else still owes the write.
    if (smp.content) records_[guid_of(*smp.to)].note_sent(smp.id, *smp.content);
    failed_.push_back(smp);
    hold_back();
}

void SmpWindow::fill() {
    while (!is_holding_back_ && !queue_->empty() && posted_.size() < most_posted) {
        const Posted smp{queue_->front(), std::chrono::steady_clock::now()};
        queue_->pop_front();
        if (smp.content) records_[guid_of(*smp.to)].note_sent(smp.id, *smp.content);
        if (post(smp))
            posted_.push_back(smp);
        else
            fail(smp);
    }
}

bool SmpWindow::post(const Smp& smp) {
    osm_physp_t* port = osm_node_get_physp_ptr(smp.to->p_node, 0);
    if (port == nullptr) return false;
    const osm_madw_context_t context = context_of(smp);
    const osm_dr_path_t* path = osm_physp_get_dr_path_ptr(port);
    const ib_net64_t key = ib_port_info_get_m_key(&port->port_info);
    const ib_net16_t attribute = cl_hton16(static_cast<std::uint8_t>(smp.id.attribute));
    const ib_net32_t modifier = cl_hton32(smp.id.modifier);
    return (smp.content
                ? osm_req_set(&opensm_.sm, path, smp.content->data(), smp.content->size(),
                              attribute, modifier, FALSE, key, 0, timeouts_->message(), &context)
                : osm_req_get(&opensm_.sm, path, attribute, modifier, FALSE, key, 0,
                              timeouts_->message(), &context)) == IB_SUCCESS;
}

}  // namespace ibweave
