// Lets a waiting packet choose again among its exits, in every cycle.
//
// Idea. A packet that queued for one adaptive VL could not reach its escape, on which Duato's proof
// rests. So it claims an exit only in the cycle in which it can go.
//
// Invariant. A worm enters an adaptive VL only when that buffer is empty. Behind another packet its
// head would have no escape, while its tail holds one that others need.
//
// Cost. A look at each exit of each waiting packet in each cycle.

#include <bit>

#include "network/network.hpp"

namespace ibweave {

Network::BufferIndex Network::buffer_of(const Exit& exit) const {
    return exit.link * vls_ + std::countr_zero(exit.vls);
}

bool Network::is_free(const Exit& exit, std::uint32_t length, bool is_escape) const {
    const Wire& wire = wires_[exit.link];
    const auto room = static_cast<std::uint32_t>(credits_[buffer_of(exit)]);
    if (wire.waiting.first != no_index) return false;
    if (!has_worms()) return wire.held == 0 && room >= length;
    return (wire.held & exit.vls) == 0 && room >= (is_escape ? 1 : parameters_.buffer_flits);
}

bool Network::try_to_choose(Choice& choice) {
    Exit* best = nullptr;
    for (Exit& exit : choice.exits) {
        const bool is_escape = &exit == &choice.exits.back();
        if (is_free(exit, legs_[front_of(choice.buffer)].length, is_escape) &&
            (best == nullptr ||
             (!is_escape && credits_[buffer_of(exit)] > credits_[buffer_of(*best)])))
            best = &exit;
    }
    if (best == nullptr) return false;
    branch_off(choice.buffer, std::move(*best));
    line_up_new_legs();
    return true;
}

}  // namespace ibweave
