#pragma once

#include <iosfwd>
#include <string>

#include "fabric/fabric.hpp"

namespace ibweave {

/// Reads the output of ibnetdiscover. Cables between two adapters belong to no switch's subnet and
/// are left out. Throws InputError with the line and the cause.
Inventory read_ibnetdiscover(std::istream& input, const std::string& file_name);

/// Writes a dump that ibsim can load too.
void write_ibnetdiscover(std::ostream& output, const Fabric& fabric);

}  // namespace ibweave
