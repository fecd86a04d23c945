#pragma once

#include <span>

#include "subnet/methods.hpp"

namespace ibweave {

/// Warns if a fresh routing by `methods` would be clearly better than `routing`, and returns
/// whether it did. Tables near the bound are spared that routing, unless they `are_inherited` from
/// another process, which may have been an earlier release.
bool advise_rebalance(std::span<const UnicastMethod> methods, const Task& task,
                      const UnicastRouting& routing, bool are_inherited, const Settings& settings,
                      const Log& log);

/// Warns if `peak` is far above the lower bound.
void warn_if_far_above_bound(const Task& task, double peak, const Settings& settings,
                             const Log& log);

}  // namespace ibweave
