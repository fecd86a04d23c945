// Usage: join_group join|send-only|leave MGID PORT-GUID...
// Asks the SA on behalf of each port, and prints the group's multicast LID.

#include <arpa/inet.h>
#include <endian.h>
#include <infiniband/umad.h>
#include <infiniband/umad_sa.h>
#include <infiniband/umad_sa_mcm.h>

#include <array>
#include <cstring>
#include <iostream>
#include <string>
#include <vector>

namespace {

constexpr int timeout_milliseconds = 60'000;
constexpr std::uint8_t mtu_of_256_bytes = 1;
constexpr std::uint8_t rate_of_one_sdr_vl = 2;
constexpr std::uint8_t mtu_of_2048_bytes = 4;
constexpr std::uint8_t rate_of_four_sdr_vls = 3;
constexpr std::uint32_t ipoib_queue_key = 0x0B1B;

void require(bool condition, const char* step) {
    if (!condition) throw std::runtime_error(std::string(step) + " failed");
}

umad_sa_mcmember_record membership(const std::string& action, const std::string& mgid,
                                   __be64 prefix, std::uint64_t port) {
    const std::array<__be64, 2> port_id{prefix, htobe64(port)};
    umad_sa_mcmember_record record{};
    require(inet_pton(AF_INET6, mgid.c_str(), record.mgid) == 1, "reading the MGID");
    std::memcpy(record.portgid, port_id.data(), sizeof record.portgid);
    record.qkey = htobe32(ipoib_queue_key);
    // An IPoIB group has to match its broadcast group. Any other takes the least that a port can
    // offer, so that a switch's own port can join too.
    const bool is_ipoib = record.mgid[3] == 0x1B;
    record.mtu = umad_sa_set_rate_mtu_or_life(UMAD_SA_SELECTOR_EXACTLY,
                                              is_ipoib ? mtu_of_2048_bytes : mtu_of_256_bytes);
    record.rate = umad_sa_set_rate_mtu_or_life(
        UMAD_SA_SELECTOR_EXACTLY, is_ipoib ? rate_of_four_sdr_vls : rate_of_one_sdr_vl);
    record.pkey = htobe16(0xFFFF);
    record.scope_state = umad_sa_mcm_set_scope_state(
        UMAD_SA_MCM_ADDR_SCOPE_LINK_LOCAL, action == "send-only"
                                               ? UMAD_SA_MCM_JOIN_STATE_SEND_ONLY_FULL_MEMBER
                                               : UMAD_SA_MCM_JOIN_STATE_FULL_MEMBER);
    return record;
}

class Administrator {
public:
    Administrator() {
        require(umad_init() == 0 && umad_get_port(nullptr, 0, &own_port_) == 0, "finding the port");
        file_ = umad_open_port(nullptr, 0);
        agent_ = umad_register(file_, UMAD_CLASS_SUBN_ADM, UMAD_SA_CLASS_VERSION, 0, nullptr);
        require(agent_ >= 0, "opening the port");
    }

    __be64 subnet_prefix() const { return own_port_.gid_prefix; }

    umad_sa_mcmember_record ask(std::uint8_t method, umad_sa_mcmember_record record) {
        std::vector<char> message(umad_size() + sizeof(umad_sa_packet));
        auto& packet = *static_cast<umad_sa_packet*>(umad_get_mad(message.data()));
        packet.mad_hdr.base_version = UMAD_BASE_VERSION;
        packet.mad_hdr.mgmt_class = UMAD_CLASS_SUBN_ADM;
        packet.mad_hdr.class_version = UMAD_SA_CLASS_VERSION;
        packet.mad_hdr.method = method;
        packet.mad_hdr.tid = htobe64(++transactions_);
        packet.mad_hdr.attr_id = htobe16(UMAD_SA_ATTR_MCMEMBER_REC);
        packet.comp_mask =
            htobe64(UMAD_SA_MCM_COMP_MASK_MGID | UMAD_SA_MCM_COMP_MASK_PORT_GID |
                    UMAD_SA_MCM_COMP_MASK_QKEY | UMAD_SA_MCM_COMP_MASK_TCLASS |
                    UMAD_SA_MCM_COMP_MASK_PKEY | UMAD_SA_MCM_COMP_MASK_SL |
                    UMAD_SA_MCM_COMP_MASK_FLOW_LABEL | UMAD_SA_MCM_COMP_MASK_JOIN_STATE |
                    UMAD_SA_MCM_COMP_MASK_MTU_SEL | UMAD_SA_MCM_COMP_MASK_MTU |
                    UMAD_SA_MCM_COMP_MASK_RATE_SEL | UMAD_SA_MCM_COMP_MASK_RATE);
        std::memcpy(packet.data, &record, sizeof record);
        umad_set_addr(message.data(), static_cast<int>(own_port_.sm_lid), 1,
                      static_cast<int>(own_port_.sm_sl), UMAD_QKEY);

        int length = sizeof packet;
        require(umad_send(file_, agent_, message.data(), length, timeout_milliseconds, 0) == 0,
                "sending");
        require(umad_recv(file_, message.data(), &length, timeout_milliseconds) >= 0, "receiving");
        require(umad_status(message.data()) == 0 && packet.mad_hdr.status == 0, "the request");
        std::memcpy(&record, packet.data, sizeof record);
        return record;
    }

private:
    umad_port_t own_port_{};
    int file_ = -1;
    int agent_ = -1;
    std::uint64_t transactions_ = 0;
};

}  // namespace

int main(int count, char** arguments) try {
    const std::vector<std::string> words(arguments + 1, arguments + count);
    const auto method = static_cast<std::uint8_t>(
        words.at(0) == "leave" ? int{UMAD_SA_METHOD_DELETE} : int{UMAD_METHOD_SET});
    Administrator administrator;
    umad_sa_mcmember_record answer{};
    for (std::size_t port = 2; port < words.size(); ++port) {
        answer =
            administrator.ask(method, membership(words[0], words[1], administrator.subnet_prefix(),
                                                 std::stoull(words[port], nullptr, 16)));
    }
    std::cout << be16toh(answer.mlid) << '\n';
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
