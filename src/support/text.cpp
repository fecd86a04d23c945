#include "support/text.hpp"

#include <fmt/format.h>

namespace ibweave {

std::string quote(std::string_view text) {
    return fmt::format("{:?}", text);
}

}  // namespace ibweave
