#pragma once

#include <fmt/format.h>
#include <stdexcept>

namespace ibweave {

struct Error : std::runtime_error {
    using std::runtime_error::runtime_error;

    template <typename First, typename... Rest>
    Error(fmt::format_string<First, Rest...> format, First&& first, Rest&&... rest)
        : runtime_error(
              fmt::format(format, std::forward<First>(first), std::forward<Rest>(rest)...)) {}
};

/// A file or an argument cannot be understood. The message names the place and the cause.
struct InputError : Error {
    using Error::Error;
};

/// The input is understood, but the fabric cannot be routed as asked.
struct RoutingError : Error {
    using Error::Error;
};

}  // namespace ibweave
