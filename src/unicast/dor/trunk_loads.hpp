#pragma once

#include "unicast/dor/trunks.hpp"

namespace ibweave {

/// The routes on each trunk, when each switch sends to each other. Hosts are not weighed, so that
/// the coming of one changes only its own entries.
class TrunkLoads {
public:
    /// By trunk: the routes with which it is as busy as the busiest of the whole grid.
    explicit TrunkLoads(std::span<const double> usual_peaks) : routes_(usual_peaks.size()) {
        for (const double routes : usual_peaks) unit_.push_back(1 / routes);
    }

    void add(Trunk trunk, std::int32_t routes) { routes_[trunk] += routes; }
    std::int32_t routes(Trunk trunk) const { return routes_[trunk]; }

    /// As a multiple of the usual peak, with `more` routes.
    double load(Trunk trunk, std::int32_t more = 0) const {
        return (routes_[trunk] + more) * unit_[trunk];
    }

    double peak() const {
        double most = 0;
        for (Trunk trunk = 0; trunk < routes_.size(); ++trunk) most = std::max(most, load(trunk));
        return most;
    }

private:
    std::vector<std::int32_t> routes_;
    std::vector<double> unit_;
};

struct LoadedRoutes {
    TrunkRoutes routes;
    TrunkLoads loads;  ///< Of the routes that arrive.
};

}  // namespace ibweave
