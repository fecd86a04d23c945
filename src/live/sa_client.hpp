#pragma once

#include <optional>
#include <vector>

#include "formats/config/policy_file.hpp"
#include "live/local_port.hpp"

struct umad_sa_mcmember_record;

namespace ibweave {

/// What a port asks of a group. All its members have to ask the same, but for `sends_only`.
struct MembershipTerms {
    bool sends_only = false;
    std::uint16_t pkey = 0xFFFF;
    std::uint32_t qkey = 0x0123'4567;  ///< That of librdmacm's datagrams.
    unsigned sl = 0;
    std::optional<std::uint8_t> mtu;   ///< Both as the SA encodes them. If not given, the SA takes
    std::optional<std::uint8_t> rate;  ///< those of the first member.
};

/// Joins and leaves multicast groups through the SA. All members throw RoutingError, with the
/// cause.
class SaClient {
public:
    explicit SaClient(const Access& access);
    SaClient(const SaClient&) = delete;
    SaClient& operator=(const SaClient&) = delete;
    ~SaClient();

    Guid own_port() const { return own_port_; }

    /// All that the SA has in the partitions that the port is in.
    std::vector<Mgid> groups();

    /// It makes the group if need be, and returns its MLID.
    Lid join(const Mgid& mgid, Guid port, const MembershipTerms& terms);

    /// Ends the membership that only sends, or else any that join() makes. False if the port had
    /// none, or may not be taken out from here.
    bool leave(const Mgid& mgid, Guid port, bool sends_only);

private:
    /// Nothing if the SA refuses, or only a part of its table arrives.
    std::optional<std::vector<Mgid>> groups_in_one_table();
    std::vector<Mgid> groups_by_mlid();

    /// That of a full member if the SA does not tell.
    std::uint8_t join_state_of(const Mgid& mgid, Guid port);

    umad_sa_mcmember_record record_of(const Mgid& mgid, Guid port, std::uint8_t join_state) const;

    /// Puts the answer into `record`, and returns the SA's status.
    unsigned ask(std::uint8_t method, std::uint64_t components, umad_sa_mcmember_record& record);

    /// The whole answer, which may be longer than a packet, but is no shorter than its headers.
    std::vector<char> exchange(std::uint8_t method, std::uint64_t components,
                               const umad_sa_mcmember_record& record);

    Access access_;
    Guid own_port_{};
    std::uint64_t prefix_ = 0;
    int sm_lid_ = 0;
    int sm_sl_ = 0;
    int file_ = -1;
    int agent_ = -1;
    std::uint32_t transactions_ = 0;
};

}  // namespace ibweave
