#include "tables/read_tables.hpp"

#include <algorithm>

namespace ibweave {

const SickSwitch* find_sick(std::span<const SickSwitch> sick, SwitchIndex at) {
    const auto found = std::ranges::find(sick, at, &SickSwitch::at);
    return found != sick.end() ? &*found : nullptr;
}

std::vector<bool> switches_unless(bool SickSwitch::*takes, std::span<const SickSwitch> sick,
                                  const Fabric& fabric) {
    std::vector<bool> found(fabric.switch_count());
    for (const SickSwitch& each : sick) found[each.at] = !(each.*takes);
    return found;
}

std::optional<Lfts> with_unconfirmed_entries(const Lfts& lfts, std::span<const SickSwitch> sick) {
    std::optional<Lfts> other;
    for (const SickSwitch& each : sick) {
        for (const auto& [lid, port] : each.unconfirmed) {
            if (!other || lid > other->highest_lid())
                other = (other ? *other : lfts).up_to(std::max(lid, lfts.highest_lid()));
            other->column(lid)[each.at] = port;
        }
    }
    return other;
}

}  // namespace ibweave
