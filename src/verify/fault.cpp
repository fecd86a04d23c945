#include "verify/fault.hpp"

#include <algorithm>
#include <array>

namespace ibweave {

std::string_view to_string(FaultKind kind) {
    constexpr std::array<std::string_view, 7> names{
        "missing_lid",         "dead_end",       "forwarding_loop", "credit_loop", "multicast_loss",
        "multicast_duplicate", "multicast_stray"};
    return names.at(static_cast<std::size_t>(kind));
}

void note_faults(Faults& faults, FaultKind kind, std::uint64_t count,
                 const std::function<std::string()>& describe) {
    if (count == 0) return;
    const auto found = std::ranges::find(faults, kind, &Fault::kind);
    if (found == faults.end()) {
        faults.push_back({kind, count, describe()});
    } else {
        found->count += count;
    }
}

}  // namespace ibweave
