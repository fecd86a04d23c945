#pragma once

#include <endian.h>
#include <infiniband/umad_sm.h>

#include <chrono>
#include <cstring>
#include <string_view>
#include <vector>

namespace ibweave::testing {

/// ibsim uses the upper half of a transaction ID for itself.
inline std::uint32_t id_of(const umad_smp& smp) {
    return static_cast<std::uint32_t>(be64toh(smp.tid));
}

/// One packet between opensm and a switch. A loss bears the time when it happened, which may be
/// long before opensm hears of it.
struct WireRecord {
    std::chrono::steady_clock::time_point time;
    bool is_sent = false;
    bool has_timed_out = false;
    bool is_void = false;         ///< The request is known to have no effect on the switch.
    std::uint64_t node_guid = 0;  ///< Of the switch, if the SM was started with SIM_HOST.
    umad_smp smp{};

    bool is_an_answer() const {
        return !is_sent && (has_timed_out || smp.method == UMAD_METHOD_GET_RESP);
    }
    bool is_about_an_lft() const { return be16toh(smp.attr_id) == UMAD_SM_ATTR_LINEAR_FT; }
    bool is_about_a_table() const {
        return smp.mgmt_class == UMAD_CLASS_SUBN_DIRECTED_ROUTE &&
               (is_about_an_lft() || be16toh(smp.attr_id) == UMAD_SM_ATTR_MCAST_FT);
    }
    bool is_a_table_write() const {
        return is_sent && smp.method == UMAD_METHOD_SET && is_about_a_table();
    }
};

inline std::vector<WireRecord> packets_in(std::string_view recording) {
    std::vector<WireRecord> packets(recording.size() / sizeof(WireRecord));
    std::memcpy(packets.data(), recording.data(), packets.size() * sizeof(WireRecord));
    return packets;
}

}  // namespace ibweave::testing
