#pragma once

#include <iosfwd>
#include <string>

#include "fabric/fabric.hpp"
#include "formats/line_reader.hpp"
#include "formats/node_records.hpp"

namespace ibweave {

/// The output of ibnetdiscover, plain or grouped, or of ibdiagnet in that spelling.
std::vector<NodeRecord> read_ibnetdiscover(LineReader& lines);

/// Writes a dump that ibsim can load too.
void write_ibnetdiscover(std::ostream& output, const Fabric& fabric);

}  // namespace ibweave
