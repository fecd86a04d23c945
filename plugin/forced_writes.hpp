#pragma once

#include <vector>

#include "plugin/opensm.hpp"

namespace ibweave {

/// OpenSM writes all tables of a part that is new to it, whatever its copy says. This hides those
/// marks, once the plugin has done that work. Both members need OpenSM's lock.
class ForcedWrites {
public:
    void hide(osm_subn_t& subnet);

    /// Congestion control, which is set up later in the sweep, goes by the same marks.
    void show();

private:
    std::vector<std::pair<unsigned*, unsigned>> hidden_;
};

}  // namespace ibweave
