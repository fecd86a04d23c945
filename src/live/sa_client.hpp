#pragma once

#include <optional>
#include <set>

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

    /// The P_Keys of the partitions that the port is in, as a full member has them.
    const std::set<std::uint16_t>& own_partitions() const { return own_partitions_; }

    /// False also for a group in a partition that the port is not in.
    bool has_group(const Mgid& mgid);

    /// It makes the group if need be, and returns its MLID.
    Lid join(const Mgid& mgid, Guid port, const MembershipTerms& terms);

    /// False if the port was no such member, or may not be taken out from here.
    bool leave(const Mgid& mgid, Guid port, const MembershipTerms& terms);

private:
    umad_sa_mcmember_record record_of(const Mgid& mgid, Guid port,
                                      const MembershipTerms& terms) const;

    /// Puts the answer into `record`, and returns the SA's status.
    unsigned ask(std::uint8_t method, std::uint64_t components, umad_sa_mcmember_record& record);

    Access access_;
    Guid own_port_{};
    std::set<std::uint16_t> own_partitions_;
    std::uint64_t prefix_ = 0;
    int sm_lid_ = 0;
    int sm_sl_ = 0;
    int file_ = -1;
    int agent_ = -1;
    std::uint32_t transactions_ = 0;
};

}  // namespace ibweave
