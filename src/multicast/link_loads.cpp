#include "multicast/link_loads.hpp"

#include <algorithm>

#include "fabric/link_slowness.hpp"

namespace ibweave {

LinkLoads::LinkLoads(const Fabric& fabric, bool ignore_speeds)
    : fabric_(fabric),
      slowness_(link_slowness(fabric, ignore_speeds)),
      load_(fabric.link_count()),
      switch_load_(fabric.switch_count()) {}

template <typename Visit>
void LinkLoads::for_each_link(const MulticastTree& tree, Visit visit) const {
    for (const SwitchPort output : tree) {
        const LinkIndex link = fabric_.link_index(output.owner, output.port);
        if (fabric_.links()[link].leads_to_switch()) visit(link);
    }
}

void LinkLoads::add(const MulticastTree& tree, double weight) {
    for_each_link(tree, [&](LinkIndex link) {
        load_[link] += weight;
        switch_load_[fabric_.links()[link].owner] += weight;
    });
}

void LinkLoads::avoid(const MulticastTree& tree) {
    constexpr double price_of_a_shared_cable = 1e6 * price_of_a_shared_switch;
    surcharge_.assign(tree.empty() ? 0 : load_.size(), 0);
    const auto charge = [&](LinkIndex link, double price) {
        surcharge_[link] = surcharge_[fabric_.reverse(link)] = price;
    };
    for_each_link(tree, [&](LinkIndex used) {
        const SwitchIndex at = fabric_.links()[used].owner;
        if (fabric_.hosts_on(at) > 0) return;
        for (const Link& link : fabric_.links_of(at)) {
            if (link.leads_to_switch())
                charge(fabric_.link_index(at, link.port), price_of_a_shared_switch);
        }
    });
    for_each_link(tree, [&](LinkIndex link) { charge(link, price_of_a_shared_cable); });
}

double LinkLoads::price(const MulticastTree& tree, double weight) const {
    double total = 0;
    for_each_link(tree, [&](LinkIndex link) { total += price(link, weight); });
    return total;
}

double LinkLoads::peak() const {
    double highest = 0;
    for (LinkIndex link = 0; link < load_.size(); ++link)
        highest = std::max(highest, load_[link] * slowness_[link]);
    return highest;
}

double LinkLoads::peak(const MulticastTree& tree) const {
    double highest = 0;
    for_each_link(
        tree, [&](LinkIndex link) { highest = std::max(highest, load_[link] * slowness_[link]); });
    return highest;
}

}  // namespace ibweave
