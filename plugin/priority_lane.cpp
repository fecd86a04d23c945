#include "plugin/priority_lane.hpp"

#include <algorithm>

namespace ibweave {

namespace {

constexpr std::uint8_t priority_lane = 1;
constexpr unsigned first_low_priority_block = 0;
constexpr unsigned first_high_priority_block = 2;
/// In units of 64 bytes: one packet of the largest size.
constexpr std::uint8_t weight_of_a_turn = 64;

/// 1, 2, 4, 8 or 16. OpenSM takes each lane modulo this, after the engine has had its say.
unsigned lane_modulus(const osm_physp_t& port) {
    return 1U << (std::clamp<unsigned>(ib_port_info_get_op_vls(&port.port_info), 1, 5) - 1);
}

}  // namespace

void reserve_priority_lane(const osm_physp_t& port, std::uint8_t service_level,
                           ib_slvl_table_t& map) {
    for (std::uint8_t level = 0; level < IB_MAX_NUM_VLS; ++level) {
        const unsigned lane = ib_slvl_table_get(&map, level);
        if (lane != IB_DROP_VL && lane % lane_modulus(port) == priority_lane)
            ib_slvl_table_set(&map, level, 0);
    }
    ib_slvl_table_set(&map, service_level, priority_lane);
}

void arbitrate_for_priority_lane(const osm_physp_t& port, unsigned block,
                                 std::span<ib_vl_arb_element_t> entries) {
    std::ranges::fill(entries, ib_vl_arb_element_t{});
    auto next = entries.begin();
    for (std::uint8_t lane = 0; lane < std::min<unsigned>(lane_modulus(port), IB_DROP_VL); ++lane) {
        const unsigned home =
            lane == priority_lane ? first_high_priority_block : first_low_priority_block;
        if (block == home && next != entries.end()) *next++ = {lane, weight_of_a_turn};
    }
}

}  // namespace ibweave
