#include "live/sa_client.hpp"

#include <endian.h>
#include <infiniband/umad.h>
#include <infiniband/umad_sa.h>
#include <infiniband/umad_sa_mcm.h>

#include <bit>
#include <cerrno>
#include <cstring>
#include <span>

#include "support/errors.hpp"

namespace ibweave {

namespace {

constexpr std::uint8_t full_member = UMAD_SA_MCM_JOIN_STATE_FULL_MEMBER;
constexpr std::uint8_t send_only_member = UMAD_SA_MCM_JOIN_STATE_SEND_ONLY_FULL_MEMBER;

constexpr std::uint64_t naming_components =
    UMAD_SA_MCM_COMP_MASK_MGID | UMAD_SA_MCM_COMP_MASK_PORT_GID | UMAD_SA_MCM_COMP_MASK_JOIN_STATE;

constexpr std::uint64_t creating_components =
    naming_components | UMAD_SA_MCM_COMP_MASK_QKEY | UMAD_SA_MCM_COMP_MASK_TCLASS |
    UMAD_SA_MCM_COMP_MASK_PKEY | UMAD_SA_MCM_COMP_MASK_SL | UMAD_SA_MCM_COMP_MASK_FLOW_LABEL;

/// The SA's own status is the upper byte.
constexpr unsigned sa_status(unsigned code) {
    return code << 8;
}

constexpr std::size_t size_of_headers = offsetof(umad_sa_packet, data);

/// What an answer lacks of a whole packet is zero.
umad_sa_packet first_packet(std::span<const char> answer) {
    umad_sa_packet packet{};
    std::memcpy(&packet, answer.data(), std::min(answer.size(), sizeof packet));
    return packet;
}

/// An answer that is too long for the `message` stays in the kernel, which tells its length.
bool receive(int file, int timeout, std::vector<char>& message) {
    auto length = static_cast<int>(message.size() - umad_size());
    int result = umad_recv(file, message.data(), &length, timeout);
    if (result == -ENOSPC) {
        message.resize(umad_size() + length);
        result = umad_recv(file, message.data(), &length, timeout);
    }
    if (result < 0 || umad_status(message.data()) != 0) return false;
    message.resize(umad_size() + std::max<std::size_t>(length, size_of_headers));
    return true;
}

std::string explain_refusal(unsigned status) {
    if (status == sa_status(UMAD_SA_STATUS_NO_RESOURCES)) return "it has no MLID left";
    if (status == sa_status(UMAD_SA_STATUS_INVALID_GID)) return "it does not know the port";
    if (status == sa_status(UMAD_SA_STATUS_REQ_INVALID))
        return "the group has another P_Key, Q_Key or SL, or the port lacks its partition, MTU or "
               "rate; the SM's log says which";
    return fmt::format("its status is {:#06x}", status);
}

}  // namespace

SaClient::SaClient(const Access& access) : access_(find_port(access)) {
    const int port_number = static_cast<int>(access_.port);
    umad_port_t port{};
    if (umad_get_port(access_.adapter.c_str(), port_number, &port) < 0) refuse_locked_port(access_);
    own_port_ = Guid{be64toh(port.port_guid)};
    prefix_ = be64toh(port.gid_prefix);
    sm_lid_ = static_cast<int>(port.sm_lid);
    sm_sl_ = static_cast<int>(port.sm_sl);
    umad_release_port(&port);
    if (sm_lid_ == 0)
        throw RoutingError("port {} of {} knows of no SM", access_.port, access_.adapter);
    file_ = umad_open_port(access_.adapter.c_str(), port_number);
    if (file_ < 0) refuse_locked_port(access_);
    agent_ = umad_register(file_, UMAD_CLASS_SUBN_ADM, UMAD_SA_CLASS_VERSION, UMAD_RMPP_VERSION,
                           nullptr);
    if (agent_ >= 0) return;
    umad_close_port(file_);
    refuse_locked_port(access_);
}

SaClient::~SaClient() {
    umad_unregister(file_, agent_);
    umad_close_port(file_);
}

std::vector<Mgid> SaClient::groups() {
    std::optional<std::vector<Mgid>> all = groups_in_one_table();
    return all ? std::move(*all) : groups_by_mlid();
}

/// A transport without RMPP, such as ibsim, hands over the first packet, which ends amid a record.
std::optional<std::vector<Mgid>> SaClient::groups_in_one_table() {
    const std::vector<char> answer = exchange(UMAD_SA_METHOD_GET_TABLE, 0, {});
    const umad_sa_packet packet = first_packet(answer);
    if (packet.mad_hdr.status != 0) return std::nullopt;
    const std::span table = std::span(answer).subspan(size_of_headers);
    const std::size_t stride = std::size_t{8} * be16toh(packet.attr_offset);
    if (table.empty()) return std::vector<Mgid>{};
    if (stride < sizeof(Mgid) || table.size() % stride != 0) return std::nullopt;
    std::vector<Mgid> all(table.size() / stride);
    for (std::size_t index = 0; index < all.size(); ++index)
        std::memcpy(all[index].data(), &table[index * stride], sizeof(Mgid));
    return all;
}

/// This misses groups that share an MLID, which OpenSM lets only IPv6's solicited-node groups do.
std::vector<Mgid> SaClient::groups_by_mlid() {
    std::vector<Mgid> all;
    for (unsigned entry = 0; entry < multicast_lid_count; ++entry) {
        const Lid mlid = first_multicast_lid + entry;
        umad_sa_mcmember_record record{.mlid = htobe16(static_cast<std::uint16_t>(mlid))};
        const unsigned status = ask(UMAD_METHOD_GET, UMAD_SA_MCM_COMP_MASK_MLID, record);
        if (status == 0)
            all.push_back(std::bit_cast<Mgid>(record.mgid));
        else if (status != sa_status(UMAD_SA_STATUS_NO_RECORDS) &&
                 status != sa_status(UMAD_SA_STATUS_TOO_MANY_RECORDS))
            throw RoutingError("the SA does not list its groups: its status is {:#06x}", status);
    }
    return all;
}

Lid SaClient::join(const Mgid& mgid, Guid port, const MembershipTerms& terms) {
    umad_sa_mcmember_record record =
        record_of(mgid, port, terms.sends_only ? send_only_member : full_member);
    record.qkey = htobe32(terms.qkey);
    record.pkey = htobe16(terms.pkey);
    record.sl_flow_hop = umad_sa_mcm_set_sl_flow_hop(static_cast<std::uint8_t>(terms.sl), 0, 0);
    std::uint64_t components = creating_components;
    if (terms.mtu) {
        components |= UMAD_SA_MCM_COMP_MASK_MTU_SEL | UMAD_SA_MCM_COMP_MASK_MTU;
        record.mtu = umad_sa_set_rate_mtu_or_life(UMAD_SA_SELECTOR_EXACTLY, *terms.mtu);
    }
    if (terms.rate) {
        components |= UMAD_SA_MCM_COMP_MASK_RATE_SEL | UMAD_SA_MCM_COMP_MASK_RATE;
        record.rate = umad_sa_set_rate_mtu_or_life(UMAD_SA_SELECTOR_EXACTLY, *terms.rate);
    }
    if (const unsigned status = ask(UMAD_METHOD_SET, components, record); status != 0)
        throw RoutingError("the SA does not let {} join {}: {}", to_string(port), to_string(mgid),
                           explain_refusal(status));
    return Lid{be16toh(record.mlid)};
}

bool SaClient::leave(const Mgid& mgid, Guid port, bool sends_only) {
    umad_sa_mcmember_record record =
        record_of(mgid, port, sends_only ? send_only_member : join_state_of(mgid, port));
    const unsigned status = ask(UMAD_SA_METHOD_DELETE, naming_components, record);
    if (status != 0 && status != sa_status(UMAD_SA_STATUS_REQ_INVALID))
        throw RoutingError("the SA does not let {} leave {}: {}", to_string(port), to_string(mgid),
                           explain_refusal(status));
    return status == 0;
}

/// The SA blanks the JoinState in its answers, but matches it in a query. Two memberships have to
/// end at once, since OpenSM may otherwise drop the port and keep the group for ever.
std::uint8_t SaClient::join_state_of(const Mgid& mgid, Guid port) {
    constexpr std::uint8_t both = full_member | send_only_member;
    for (const std::uint8_t state : {full_member, send_only_member, both}) {
        umad_sa_mcmember_record record = record_of(mgid, port, state);
        if (ask(UMAD_METHOD_GET, naming_components, record) == 0) return state;
    }
    return full_member;
}

umad_sa_mcmember_record SaClient::record_of(const Mgid& mgid, Guid port,
                                            std::uint8_t join_state) const {
    const std::array<__be64, 2> port_gid{htobe64(prefix_), htobe64(number(port))};
    umad_sa_mcmember_record record{};
    std::memcpy(record.mgid, mgid.data(), sizeof record.mgid);
    std::memcpy(record.portgid, port_gid.data(), sizeof record.portgid);
    record.scope_state = umad_sa_mcm_set_scope_state(mgid[1] & 0x0F, join_state);
    return record;
}

unsigned SaClient::ask(std::uint8_t method, std::uint64_t components,
                       umad_sa_mcmember_record& record) {
    const umad_sa_packet packet = first_packet(exchange(method, components, record));
    std::memcpy(&record, packet.data, sizeof record);
    return be16toh(packet.mad_hdr.status);
}

std::vector<char> SaClient::exchange(std::uint8_t method, std::uint64_t components,
                                     const umad_sa_mcmember_record& record) {
    std::vector<char> message(umad_size() + sizeof(umad_sa_packet));
    auto& packet = *static_cast<umad_sa_packet*>(umad_get_mad(message.data()));
    packet.mad_hdr = {.base_version = UMAD_BASE_VERSION,
                      .mgmt_class = UMAD_CLASS_SUBN_ADM,
                      .class_version = UMAD_SA_CLASS_VERSION,
                      .method = method,
                      .tid = htobe64(++transactions_),
                      .attr_id = htobe16(UMAD_SA_ATTR_MCMEMBER_REC)};
    packet.comp_mask = htobe64(components);
    std::memcpy(packet.data, &record, sizeof record);
    umad_set_addr(message.data(), sm_lid_, 1, sm_sl_, UMAD_QKEY);

    // The kernel sends it again, and hands it back with a status if no answer comes.
    const auto timeout = static_cast<int>(access_.timeout_ms);
    const auto retries = static_cast<int>(access_.retries);
    if (umad_send(file_, agent_, message.data(), sizeof packet, timeout, retries) < 0 ||
        !receive(file_, timeout * (retries + 2), message))
        throw RoutingError("the SA at LID {} does not answer; try a larger --timeout", sm_lid_);
    message.erase(message.begin(), message.begin() + static_cast<std::ptrdiff_t>(umad_size()));
    return message;
}

}  // namespace ibweave
