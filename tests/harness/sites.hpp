#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "topology/generate/recipe.hpp"

namespace ibweave::testing {

/// The arguments that make `ibweave generate` follow the recipe, with spaces between them.
std::string command_for(const Recipe& recipe);

struct SiteFabric {
    std::string_view family;  ///< Such as "director" or "3-level tree".
    std::string command;      ///< The arguments of `ibweave generate` that print it.
    Inventory inventory;
    unsigned slow_spines = 0;  ///< The first so many run at FDR, which `command` does not say.
};

/// A fabric of a kind that sites build, with up to 30% of its cables dead, and hosts on at least
/// two switches. Consecutive seeds take the families in turn, and most fabrics are well below
/// `most_hosts`, which must be at least 16. The result is the same with every standard library.
SiteFabric draw_site(std::uint64_t seed, unsigned most_hosts);

/// The same, with grids, dragonfly+ networks and trees that have some slower spines as well.
SiteFabric draw_any_site(std::uint64_t seed, unsigned most_hosts);

}  // namespace ibweave::testing
