#pragma once

#include "plan/epoch.hpp"

namespace ibweave {

/// The epoch as far as it applies to the observed fabric. The observation must outlive it.
struct Past {
    Past(Epoch epoch, const Observation& observation, const Log& log);

    bool suits(const Settings& settings) const {
        return state->engine_asked == settings.engine && state->vls_asked == settings.vls;
    }

    std::shared_ptr<const Sweep> sweep;
    bool is_first;
    std::shared_ptr<const UnicastState> state;
    StoredTrees trees;
    const ReadTables* read = nullptr;

private:
    void fit_to(const Fabric& fabric, const Log& log);
};

}  // namespace ibweave
