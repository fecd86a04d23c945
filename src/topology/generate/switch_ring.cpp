#include <fmt/core.h>

#include "support/errors.hpp"
#include "topology/generate/inventory_builder.hpp"
#include "topology/generate/site_shapes.hpp"

namespace ibweave {

Inventory generate_switch_ring(const std::vector<unsigned>& hosts,
                               const std::vector<unsigned>& cables, Rate rate) {
    const auto size = static_cast<unsigned>(hosts.size());
    if (size < 2) throw InputError("a ring needs the numbers of hosts of at least 2 switches");
    const unsigned hops = size == 2 ? 1 : size;
    if (cables.size() != 1 && cables.size() != hops)
        throw InputError(fmt::format(
            "give one number of cables for all hops, or one for each: this ring has {}", hops));

    InventoryBuilder builder(rate);
    const auto switches = builder.add_switches("ring", size);
    for (unsigned at = 0; at < size; ++at) builder.add_hosts(switches[at], hosts[at]);
    for (unsigned hop = 0; hop < hops; ++hop)
        builder.connect(switches[hop], switches[(hop + 1) % size], cables[hop % cables.size()]);
    return std::move(builder).finish();
}

}  // namespace ibweave
