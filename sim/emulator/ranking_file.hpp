// The shards of whatif.

#pragma once

#include <nlohmann/json.hpp>

#include <map>

#include "emulator/ranking.hpp"
#include "formats/text/json_input.hpp"

namespace ibweave {

/// One failure, as a row of the table and as JSON.
struct RankedFailure {
    std::string part;  ///< Safe to print, like `verdict`.
    Severity severity;
    std::uint64_t entries = 0;
    std::uint64_t stages = 0;
    std::uint64_t blanked = 0;
    std::string verdict;
    std::optional<std::uint64_t> site_routes;
    nlohmann::ordered_json details = nlohmann::ordered_json::object();
};

/// The single failures of a fabric, or some of them.
struct FailureRanking {
    std::string setting;  ///< What decides the results, to tell rankings apart.
    std::size_t total = 0;
    double load_before = 0;
    nlohmann::ordered_json before = nlohmann::ordered_json::object();
    std::map<std::size_t, RankedFailure> failures;  ///< By their places in single_failures.
    bool trips_a_gate = false;                      ///< One of them does what --fail-on names.
};

void write_ranking_shard(std::ostream& output, const FailureRanking& ranking);

/// Adds a shard to `ranking`, which may be empty. Throws InputError, also for one of another
/// ranking.
void merge_ranking_shard(const JsonValue& root, FailureRanking& ranking);

}  // namespace ibweave
