#pragma once

#include "fabric/site_lists.hpp"
#include "plan/settings.hpp"
#include "support/log.hpp"

#include <opensm/osm_subnet.h>

namespace ibweave {

/// The GUID files that opensm.conf names for other engines. One that cannot be read is logged and
/// done without.
SiteLists read_site_lists(const osm_subn_opt_t& options, const Log& log);

/// Says which of the settings for other engines have an effect under `engine`, and which have none.
void report_site_files(const osm_subn_opt_t& options, const Engine& engine, const Log& log);

}  // namespace ibweave
