#pragma once

#include "tools/common/output.hpp"
#include "tools/report/audit.hpp"

namespace ibweave {

Json flaws_json(const Audit& audit);

/// The first few of each kind.
void print_flaws(std::span<const Flaw> flaws);

/// A row for each flaw, and for each switch at which the given tables lose packets.
void write_flaws_csv(std::ostream& output, const Audit& audit);

}  // namespace ibweave
