#pragma once

#include "fabric/site_lists.hpp"

#include <istream>

namespace ibweave {

/// A node name map, or one of OpenSM's GUID files: on each line a GUID, and perhaps a name. Of two
/// lines for one GUID the first holds. Throws InputError.
GuidList read_guid_list(std::istream& input, const std::string& file_name);

/// Empty if `path` is.
GuidList load_guid_list(const std::string& path);

}  // namespace ibweave
