#pragma once

#include "plan/inputs.hpp"
#include "plugin/opensm.hpp"

namespace ibweave {

// The three calls of an OpenSM event plugin. None of them throws.

/// Registers the routing engine. Returns null, having logged why, if it cannot run in this OpenSM.
void* create_adapter(osm_opensm_t* opensm, Algorithms (*choose_algorithms)() = nullptr) noexcept;
void destroy_adapter(void* adapter) noexcept;
void report_event(void* adapter, osm_epi_event_id_t event, void* details) noexcept;

}  // namespace ibweave
