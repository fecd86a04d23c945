#pragma once

#include <iosfwd>

#include "fabric/fabric.hpp"

namespace ibweave {

/// Writes a dump that ibsim can load too.
void write_ibnetdiscover(std::ostream& output, const Fabric& fabric);

}  // namespace ibweave
