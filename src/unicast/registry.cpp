#include "unicast/registry.hpp"

#include <fmt/format.h>
#include <algorithm>

#include "support/errors.hpp"
#include "support/text.hpp"

namespace ibweave {

Engines all_engines() {
#define IBWEAVE_ADDRESS(name) &name##_engine(),
    return {IBWEAVE_ENGINES(IBWEAVE_ADDRESS)};
#undef IBWEAVE_ADDRESS
}

std::string list_engines() {
    std::string list = auto_engine;
    for (const Engine* engine : all_engines()) list += fmt::format(", {}", engine->name());
    return list;
}

const Engine* find_engine(std::string_view name, const Engines& engines) {
    if (name == auto_engine) return nullptr;
    const auto found = std::ranges::find(engines, name, &Engine::name);
    if (found == engines.end())
        throw InputError("there is no engine {}; choose from {}", quote(name), list_engines());
    return *found;
}

Engines engines_to_try(std::string_view name, const Engines& engines) {
    if (name == auto_engine) return engines;
    Engines chain;
    for (; !name.empty(); name = chain.back()->traits().fallback)
        chain.push_back(find_engine(name, engines));
    return chain;
}

}  // namespace ibweave
