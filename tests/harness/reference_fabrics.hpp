#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

namespace ibweave::testing {

/// A dump kept outside the project, such as "real/psmn-x5.topo". A test skips if it is absent.
std::optional<std::filesystem::path> reference_fabric(std::string_view name);

}  // namespace ibweave::testing
