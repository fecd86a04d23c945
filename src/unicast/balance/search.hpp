#pragma once

#include "unicast/balance/draft.hpp"

namespace ibweave {

enum class Effort : std::uint8_t { FirstDraft, Search };

/// Finishes an engine's first draft, or a better one if that leaves room for it and one is found.
UnicastRouting route_from(Draft draft, const Request& request, Effort effort);

}  // namespace ibweave
