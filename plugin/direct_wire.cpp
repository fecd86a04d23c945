#include "plugin/direct_wire.hpp"

#include <algorithm>

namespace ibweave {

namespace {

/// The kernel, and ibsim, use the upper half of a transaction ID for themselves.
DirectWire::Ticket ticket_of(const osm_madw_t& mad) {
    return static_cast<DirectWire::Ticket>(cl_ntoh64(osm_madw_get_smp_ptr(&mad)->trans_id));
}

}  // namespace

/// OpenSM sends nothing while it takes all places on the wire for occupied.
DirectWire::RightOfWay::RightOfWay(const DirectWire& wire)
    : opensm_(wire.opensm_), places_(static_cast<std::int32_t>(wire.window())) {
    cl_atomic_add(&opensm_.stats.qp0_mads_outstanding_on_wire, places_);
}

DirectWire::RightOfWay::~RightOfWay() {
    cl_atomic_sub(&opensm_.stats.qp0_mads_outstanding_on_wire, places_);
    osm_vl15_poll(&opensm_.vl15);
}

DirectWire::DirectWire(osm_opensm_t& opensm)
    : opensm_(opensm),
      timeouts_(opensm.disp, [this](osm_madw_t& mad, const Interception&) { file(mad, true); }) {
    // OpenSM would take these two for answers of its discovery.
    const auto keep = [this](osm_madw_t& mad, const Interception& self) {
        is_ours(mad) ? file(mad, false) : self.pass_on(mad);
    };
    const auto share = [this](osm_madw_t& mad, const Interception& self) {
        self.pass_on(mad);
        file(mad, false);
    };
    answers_.emplace_back(opensm.disp, opensm.sm.pi_disp_h, keep);
    answers_.emplace_back(opensm.disp, opensm.sm.si_disp_h, keep);
    answers_.emplace_back(opensm.disp, opensm.sm.lft_disp_h, share);
    answers_.emplace_back(opensm.disp, opensm.sm.mft_disp_h, share);
}

unsigned DirectWire::window() const {
    constexpr unsigned widest = 64;
    return std::clamp(opensm_.vl15.max_wire_smps, 1U, widest);
}

std::optional<DirectWire::Ticket> DirectWire::post(const Smp& smp, std::span<const Port> path) {
    const osm_physp_t* port = osm_node_get_physp_ptr(smp.to->p_node, 0);
    if (port == nullptr || path.size() >= IB_SUBNET_PATH_HOPS_MAX) return std::nullopt;
    osm_dr_path_t route{};
    for (const Port hop : path) route.path[++route.hop_count] = static_cast<std::uint8_t>(hop);
    const osm_madw_context_t context = context_of(smp);
    const Block payload = smp.content.value_or(Block{});
    osm_madw_t* mad = osm_prepare_req_set(
        &opensm_.sm, &route, payload.data(), payload.size(),
        cl_hton16(static_cast<std::uint8_t>(smp.id.attribute)), cl_hton32(smp.id.modifier), FALSE,
        ib_port_info_get_m_key(&port->port_info), 0, timeouts_.message(), &context);
    if (mad == nullptr) return std::nullopt;
    if (!smp.content) osm_madw_get_smp_ptr(mad)->method = IB_MAD_METHOD_GET;
    const Ticket ticket = ticket_of(*mad);
    if (const std::scoped_lock lock(mutex_); !requests_.try_emplace(ticket).second) {
        osm_mad_pool_put(&opensm_.mad_pool, mad);
        return std::nullopt;
    }
    // OpenSM counts each down again when it ends, even one that fails to be sent.
    osm_stats_inc_qp0_outstanding(&opensm_.stats);
    cl_atomic_inc(&opensm_.stats.qp0_mads_outstanding_on_wire);
    cl_atomic_inc(&opensm_.stats.qp0_mads_sent);
    osm_vendor_send(mad->h_bind, mad, TRUE);
    return ticket;
}

void DirectWire::await_any(std::span<const Ticket> tickets, std::chrono::milliseconds patience) {
    const ReleasedLock released(opensm_);
    std::unique_lock lock(mutex_);
    has_reply_.wait_for(lock, patience, [&] {
        return std::ranges::any_of(
            tickets, [&](Ticket ticket) { return requests_.at(ticket).reply.has_value(); });
    });
}

std::optional<DirectWire::Reply> DirectWire::take_reply(Ticket ticket) {
    const std::scoped_lock lock(mutex_);
    if (!requests_.at(ticket).reply) return std::nullopt;
    return requests_.extract(ticket).mapped().reply;
}

void DirectWire::abandon(Ticket ticket) {
    const std::scoped_lock lock(mutex_);
    Request& request = requests_.at(ticket);
    request.is_abandoned = true;
    if (request.reply) requests_.erase(ticket);
}

bool DirectWire::is_ours(const osm_madw_t& mad) {
    const std::scoped_lock lock(mutex_);
    return requests_.contains(ticket_of(mad));
}

void DirectWire::file(const osm_madw_t& mad, bool is_lost) {
    std::unique_lock lock(mutex_);
    const auto request = requests_.find(ticket_of(mad));
    if (request == requests_.end()) return;
    if (request->second.is_abandoned) {
        requests_.erase(request);
        return;
    }
    const ib_smp_t& packet = *osm_madw_get_smp_ptr(&mad);
    const bool is_answered = !is_lost && ib_smp_get_status(&packet) == 0;
    request->second.reply = {is_answered ? std::optional(block_of(packet.data)) : std::nullopt,
                             is_lost};
    lock.unlock();
    has_reply_.notify_one();
}

}  // namespace ibweave
