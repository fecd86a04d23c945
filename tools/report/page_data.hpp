#pragma once

#include "tools/common/output.hpp"
#include "tools/report/audit.hpp"

namespace ibweave {

/// What page/page.js draws. Switches and hosts are known by their places in its lists.
Json page_data(const Audit& audit, const CheckOptions& options);

}  // namespace ibweave
