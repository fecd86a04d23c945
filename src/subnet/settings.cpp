#include "subnet/settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "fabric/identifiers.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace ibweave {

namespace {
/// In the order of Engine.
constexpr std::array<std::string_view, 6> engine_names{"auto",  "tree", "mlid",
                                                       "plain", "dor",  "general"};
}  // namespace

std::string_view to_string(Engine engine) {
    return engine_names.at(number(engine));
}

Engine parse_engine(std::string_view name) {
    const auto* found = std::ranges::find(engine_names, name);
    if (found == engine_names.end()) {
        throw InputError(fmt::format("there is no engine {}; choose from {}", quote(name),
                                     fmt::join(engine_names, ", ")));
    }
    return static_cast<Engine>(found - engine_names.begin());
}

LmcRequest parse_lmc(std::string_view text) {
    if (text == "auto") return {LmcRequest::Kind::Automatic};
    for (unsigned lmc = 0; lmc <= largest_lmc; ++lmc) {
        if (text == std::to_string(lmc)) return {LmcRequest::Kind::Fixed, lmc};
    }
    throw InputError(
        fmt::format("the LMC must be auto or 0 to {}, not {}", largest_lmc, quote(text)));
}

}  // namespace ibweave
