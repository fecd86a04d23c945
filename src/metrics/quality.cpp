#include "metrics/quality.hpp"

#include <algorithm>
#include <cmath>

#include "metrics/balance.hpp"
#include "metrics/traffic.hpp"

namespace ibweave {

double Quality::merit() const {
    return bandwidth / std::sqrt(std::sqrt(std::max(peak_load, 1.0)));
}

bool Quality::is_worse_than(const Quality& other) const {
    constexpr double sampling_error = 0.01;
    if (peak_load > other.peak_load)
        return peak_load > slightly_more * other.peak_load ||
               bandwidth <= slightly_more * other.bandwidth;
    return bandwidth < (1 - sampling_error) * other.bandwidth &&
           other.peak_load <= clearly_more * peak_load;
}

bool Quality::is_within(double ratio, const Quality& goal) const {
    return peak_load <= ratio * goal.peak_load && ratio * bandwidth >= goal.bandwidth;
}

Quality measure_quality(const LoadModel& model, const Lfts& lfts) {
    return {measure_peak_load(model, lfts), sample_bandwidth(model, lfts)};
}

}  // namespace ibweave
