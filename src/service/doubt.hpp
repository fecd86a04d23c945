#pragma once

#include <algorithm>
#include <utility>

#include "fabric/cable_ends.hpp"

namespace ibweave {

/// Keeps routes from moving for what only one scan has shown.
class Doubt {
public:
    /// Whether some of the ports are new among the suspects. Ever new ones must not stop all
    /// repairs, so it is true only a few times in a row.
    bool calls_for_another_scan(CableEnds suspects) {
        const CableEnds earlier = std::exchange(suspects_, std::move(suspects));
        const bool is_due = scans_ < most_scans && !std::ranges::includes(earlier, suspects_);
        scans_ = is_due ? scans_ + 1 : 0;
        return is_due;
    }

private:
    static constexpr int most_scans = 3;

    CableEnds suspects_;
    int scans_ = 0;
};

}  // namespace ibweave
