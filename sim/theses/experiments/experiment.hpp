#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "study/plot.hpp"
#include "support/parallel.hpp"

namespace ibweave {

enum class Verdict : std::uint8_t { Confirmed, Partly, Failed };

std::string_view to_string(Verdict verdict);

/// From how many of a claim's cases bear it out.
Verdict verdict_of(std::size_t holding, std::size_t cases);

struct Finding {
    std::string measured;
    Verdict verdict = Verdict::Failed;
    std::vector<Plot> plots;
};

struct Experiment {
    std::string_view name;
    std::string_view claim;
    Finding (*run)(const Workers&);
};

/// `measure` for each case, in parallel.
template <typename Case, typename Measure>
auto measure_each(const std::vector<Case>& cases, const Workers& workers, Measure measure) {
    std::vector<decltype(measure(cases.front()))> results(cases.size());
    workers.for_each(cases.size(),
                     [&](std::size_t index, unsigned) { results[index] = measure(cases[index]); });
    return results;
}

}  // namespace ibweave
