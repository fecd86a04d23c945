#pragma once

#include <vector>

#include "unicast/engine.hpp"

// Every engine, in the order in which `auto` asks them. The folder NAME defines NAME_engine().
// clang-format off
#define IBWEAVE_ENGINES(ENGINE) \
    ENGINE(dor)                 \
    ENGINE(general)             \
    ENGINE(tree)                \
    ENGINE(mlid)                \
    ENGINE(plain)
// clang-format on

namespace ibweave {

#define IBWEAVE_DECLARE(name) const Engine& name##_engine();
IBWEAVE_ENGINES(IBWEAVE_DECLARE)
#undef IBWEAVE_DECLARE

using Engines = std::vector<const Engine*>;

/// Stands for the first engine that suits the fabric.
inline constexpr const char* auto_engine = "auto";

Engines all_engines();

/// "auto, dor, general" and so on.
std::string list_engines();

/// Null for `auto`. Throws InputError, listing the names.
const Engine* find_engine(std::string_view name, const Engines& engines = all_engines());

/// The engines to try in turn: all for `auto`, or else the one named and its fallbacks.
Engines engines_to_try(std::string_view name, const Engines& engines);

}  // namespace ibweave
