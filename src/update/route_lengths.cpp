#include "update/route_lengths.hpp"

#include <algorithm>

namespace ibweave {

void RouteLengths::start(Lid lid, std::span<const Port> column) {
    owner_ = lids_.owner(lid);
    column_ = column;
    ++starts_;
}

/// A route that comes round to a switch again finds the 0 that was left there.
unsigned RouteLengths::from(SwitchIndex at) {
    Known& known = known_[at];
    if (known.start == starts_) return known.length;
    known = {starts_, 0};
    const Link& link = fabric_.link_at(at, column_[at]);
    if (link.leads_to_endpoint()) return known.length = link.peer_endpoint == owner_ ? 1 : 0;
    const unsigned rest = link.leads_to_switch() ? from(link.peer_switch) : 0;
    return known.length = rest > 0 ? rest + 1 : 0;
}

unsigned RouteLengths::longest_from_hosts() {
    unsigned longest = 0;
    for (SwitchIndex at = 0; at < fabric_.switch_count(); ++at) {
        if (fabric_.takes_in_data(at)) longest = std::max(longest, from(at));
    }
    return longest;
}

}  // namespace ibweave
