#include "network/parameters.hpp"

#include <algorithm>

#include "support/errors.hpp"

namespace ibweave {

void Parameters::validate() const {
    if (switching != Switching::Wormhole && switching != Switching::Interleaved &&
        buffer_flits < packet_flits) {
        throw InputError(
            "a buffer of {} flits cannot hold a packet of {}, which only wormhole and "
            "interleaved switching can do without",
            buffer_flits, packet_flits);
    }
    if (std::min({flit_bytes, packet_flits, buffer_flits, link_delay}) == 0)
        throw InputError("flits, packets, buffers and the links' delay cannot be 0");
    if (std::ranges::count(vl_weights, 0) > 0) throw InputError("a VL of weight 0 would starve");
}

double fastest_rate(const Fabric& fabric) {
    float fastest = 0;
    for (const Link& link : fabric.links()) fastest = std::max(fastest, link.rate.gigabits());
    return fastest > 0 ? fastest : Rate{4, Speed::Edr}.gigabits();
}

}  // namespace ibweave
