#include "harness/reference_fabrics.hpp"

namespace ibweave::testing {

std::optional<std::filesystem::path> reference_fabric(std::string_view name) {
    auto path = std::filesystem::path(IBWEAVE_REFERENCE_DIR) / "fabrics" / name;
    if (!std::filesystem::exists(path)) return std::nullopt;
    return path;
}

}  // namespace ibweave::testing
