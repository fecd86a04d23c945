#include "fabric/identifiers.hpp"

#include <fmt/core.h>

namespace ibweave {

std::string to_string(Guid guid) {
    return fmt::format("{:#018x}", number(guid));
}

}  // namespace ibweave
