// OpenSM compares version strings only. A build with other options or patches has the same string,
// but its members lie elsewhere. These checks compare members that have to agree, and follow no
// pointer until it is known to be one.

#pragma once

#include "plugin/opensm.hpp"

namespace ibweave {

/// Only for a process that will not run an SM, as it resets OpenSM's list of engines.
bool main_structure_has_our_size();

bool layout_matches(const osm_opensm_t& opensm);

/// Once OpenSM has its port, and before the plugin reads any MAD.
bool mad_wrapper_matches(osm_opensm_t& opensm);

/// The name of a structure that only the caretaker needs and that is laid out otherwise, or null.
const char* find_mismatch_for_the_caretaker(const osm_opensm_t& opensm);

/// The name of a structure of the discovered subnet that is laid out otherwise, or null. It needs
/// OpenSM's lock.
const char* find_mismatched_structure(const osm_subn_t& subnet);

}  // namespace ibweave
