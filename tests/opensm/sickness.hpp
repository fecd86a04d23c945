#pragma once

#include <infiniband/umad_sm.h>

#include <cstdint>

namespace ibweave::testing {

/// How a switch treats the SMPs of an SM that has the wire recorder preloaded. It goes on
/// forwarding data, and it answers every other program.
struct alignas(8) Sickness {
    enum class Effect : std::uint8_t {
        None,
        Silent,         ///< It loses all SMPs to it, all directed ones through it, and its traps.
        LosesRequests,  ///< A Set is not applied.
        LosesAnswers,   ///< A Set is applied.
        Busy,           ///< It returns the request with that status, and applies nothing.
    };

    static constexpr std::uint8_t any = 0;
    static constexpr std::uint8_t lft = UMAD_SM_ATTR_LINEAR_FT;
    static constexpr std::uint8_t mft = UMAD_SM_ATTR_MCAST_FT;
    static constexpr std::uint8_t sl_to_vl = UMAD_SM_ATTR_SLVL_TABLE;
    static constexpr std::uint8_t port_info = UMAD_SM_ATTR_PORT_INFO;
    static constexpr std::uint8_t switch_info = UMAD_SM_ATTR_SWITCH_INFO;
    static constexpr std::uint8_t gets = UMAD_METHOD_GET;
    static constexpr std::uint8_t sets = UMAD_METHOD_SET;

    static Sickness silent() { return {Effect::Silent}; }
    static Sickness deaf_to(std::uint8_t attribute, std::uint8_t percent = 100) {
        return {Effect::LosesRequests, attribute, any, percent};
    }
    static Sickness mute_on(std::uint8_t attribute, std::uint8_t percent = 100) {
        return {Effect::LosesAnswers, attribute, any, percent};
    }
    static Sickness busy_for(std::uint8_t attribute, std::uint8_t method = any) {
        return {Effect::Busy, attribute, method};
    }

    /// The same, but beginning with the `count`-th LFT write from now, to whichever switch.
    Sickness from_lft_write(std::uint32_t count) const {
        return {effect, attribute, method, percent, count};
    }

    Effect effect = Effect::None;
    std::uint8_t attribute = any;
    std::uint8_t method = any;
    std::uint8_t percent = 100;
    std::uint32_t onset = 0;
};

}  // namespace ibweave::testing
