#pragma once

#include <stdexcept>

namespace ibweave {

/// A file or an argument cannot be understood. The message names the place and the cause.
struct InputError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// The input is understood, but the fabric cannot be routed as asked.
struct RoutingError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

}  // namespace ibweave
