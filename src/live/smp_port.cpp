#include "live/smp_port.hpp"

#include <endian.h>
#include <infiniband/umad.h>
#include <infiniband/umad_sm.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <map>
#include <set>

#include "support/errors.hpp"

namespace ibweave {

namespace {

/// VL 15 has no flow control, so a switch drops the SMPs that it has no room for. This many are
/// what OpenSM sends.
constexpr std::size_t most_on_the_wire = 4;

constexpr std::uint8_t smp_class_version = 1;
constexpr std::uint16_t permissive_lid = 0xFFFF;

/// A late answer must not pass for that to a later request. The kernel owns the upper 32 bits.
std::uint32_t new_transaction() {
    static std::atomic<std::uint32_t> count = 0;
    return ++count;
}

umad_smp& smp_in(std::vector<char>& message) {
    return *static_cast<umad_smp*>(umad_get_mad(message.data()));
}

}  // namespace

SmpPort::SmpPort(Access access) : access_(std::move(access)) {
    file_ = umad_open_port(access_.adapter.c_str(), static_cast<int>(access_.port));
    if (file_ < 0) refuse_locked_port(access_);
    // The size of the header is known only once a port is open.
    message_.resize(umad_size() + sizeof(umad_smp));
    agent_ = umad_register(file_, UMAD_CLASS_SUBN_DIRECTED_ROUTE, smp_class_version, 0, nullptr);
    if (agent_ >= 0) return;
    umad_close_port(file_);
    refuse_locked_port(access_);
}

SmpPort::~SmpPort() {
    umad_unregister(file_, agent_);
    umad_close_port(file_);
}

std::vector<std::optional<SmpData>> SmpPort::get(std::span<const SmpGet> requests) {
    std::vector<std::optional<SmpData>> answers(requests.size());
    std::map<std::uint32_t, std::size_t> on_the_wire;
    std::set<DirectedRoute> silent;
    for (std::size_t next = 0; next < requests.size() || !on_the_wire.empty();) {
        if (next < requests.size() && on_the_wire.size() < most_on_the_wire) {
            if (!silent.contains(requests[next].route))
                send(requests[next], on_the_wire.emplace(new_transaction(), next).first->first);
            ++next;
            continue;
        }
        const Answer answer = receive().value_or(Answer{on_the_wire.begin()->first});
        if (const auto asked = on_the_wire.extract(answer.transaction)) {
            answers[asked.mapped()] = answer.data;
            if (!answer.data) silent.insert(requests[asked.mapped()].route);
        }
    }
    return answers;
}

void SmpPort::send(const SmpGet& request, std::uint32_t transaction) {
    if (request.route.size() >= UMAD_SMP_MAX_HOPS)
        throw RoutingError("a node is {} hops away, which is too far for a directed route",
                           request.route.size());
    std::ranges::fill(message_, 0);
    umad_smp& smp = smp_in(message_);
    smp = {.base_version = UMAD_BASE_VERSION,
           .mgmt_class = UMAD_CLASS_SUBN_DIRECTED_ROUTE,
           .class_version = smp_class_version,
           .method = UMAD_METHOD_GET,
           .hop_cnt = static_cast<std::uint8_t>(request.route.size()),
           .tid = htobe64(transaction),
           .attr_id = htobe16(request.attribute),
           .attr_mod = htobe32(request.modifier),
           .mkey = htobe64(access_.management_key),
           .dr_slid = permissive_lid,
           .dr_dlid = permissive_lid};
    std::ranges::transform(request.route, smp.initial_path + 1,
                           [](Port port) { return static_cast<std::uint8_t>(port); });
    umad_set_addr(message_.data(), permissive_lid, 0, 0, 0);
    if (umad_send(file_, agent_, message_.data(), sizeof smp, static_cast<int>(access_.timeout_ms),
                  static_cast<int>(access_.retries)) < 0)
        throw RoutingError("cannot send through port {} of {}: {}", access_.port, access_.adapter,
                           std::strerror(errno));
}

/// The kernel sends a request again, and hands it back with a status if no answer comes.
std::optional<SmpPort::Answer> SmpPort::receive() {
    int length = sizeof(umad_smp);
    if (umad_recv(file_, message_.data(), &length,
                  static_cast<int>(access_.timeout_ms * (access_.retries + 2))) < 0)
        return std::nullopt;
    const umad_smp& smp = smp_in(message_);
    Answer answer{static_cast<std::uint32_t>(be64toh(smp.tid))};
    if (umad_status(message_.data()) == 0 && (be16toh(smp.status) & ~UMAD_SMP_DIRECTION) == 0)
        answer.data = std::to_array(smp.data);
    return answer;
}

}  // namespace ibweave
