#pragma once

#include <cstdint>
#include <string>

namespace ibweave {

/// The way into a live subnet.
struct Access {
    std::string adapter;  ///< If empty, the first with an active port.
    unsigned port = 0;    ///< If 0, its first active port.
    std::uint64_t management_key = 0;
    unsigned timeout_ms = 1000;  ///< For each try of a request.
    unsigned retries = 3;
};

/// Fills in the adapter and the port. It reads sysfs only, so it needs no permission and tells a
/// missing adapter from a locked one. Throws RoutingError.
Access find_port(Access access);

[[noreturn]] void refuse_locked_port(const Access& access);

}  // namespace ibweave
