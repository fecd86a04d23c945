#pragma once

#include <cstdint>
#include <string>

namespace ibweave {

/// The way into a live subnet.
struct Access {
    std::string adapter;  ///< If empty, the first with an active port.
    unsigned port = 0;    ///< If 0, its first active port.
    std::uint64_t management_key = 0;
};

}  // namespace ibweave
