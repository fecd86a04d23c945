#pragma once

#include <sys/types.h>

#include <filesystem>
#include <vector>

#include "fabric/identifiers.hpp"

namespace ibweave {

struct OpenSmProcess {
    pid_t id = 0;
    bool uses_ucast_cache = false;
    bool has_file_engine = false;
};

/// The opensm processes of this host whose command line or configuration names `lfts_file`, and no
/// other port than `sm_port`. Debian runs one for each port, all from one configuration.
std::vector<OpenSmProcess> find_opensm(const std::filesystem::path& lfts_file, Guid sm_port);

}  // namespace ibweave
