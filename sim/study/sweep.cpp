#include "study/sweep.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <tuple>

#include "formats/json_fields.hpp"
#include "formats/json_input.hpp"
#include "support/errors.hpp"

namespace ibweave {

namespace {

constexpr unsigned shard_format_version = 1;
constexpr double largest_measure = 1e30;
constexpr std::uint64_t most_seeds = 1'000'000;

/// A spreadsheet would run a cell that begins like a formula.
std::string as_csv(std::string_view text) {
    std::string cell = text.find_first_of("=+-@\t\r") == 0 ? "\"'" : "\"";
    for (const char letter : text) cell.append(letter == '"' ? 2 : 1, letter);
    return cell + '"';
}

Sweep read_plan(const JsonValue& root) {
    require_known_version(root.member("version"), shard_format_version);
    Sweep plan{.setting = root.member("setting").text(),
               .seeds = root.member("seeds").whole_number(most_seeds),
               .cycle_nanoseconds = root.member("cycle_ns").number_between(0, largest_measure),
               .flit_bytes = root.member("flit_bytes").number_between(0, largest_measure),
               .scripted = root.member("scripted").truth()};
    for (const JsonValue& name : root.member("routings").items())
        plan.routings.push_back(name.text());
    for (const JsonValue& load : root.member("loads").items())
        plan.loads.push_back(load.number_between(0, 1));
    if (plan.run_count() == 0) root.fail("this sweep has no runs");
    return plan;
}

}  // namespace

std::vector<SweepPoint> points_of(const Sweep& sweep) {
    if (sweep.results.size() < sweep.run_count())
        throw InputError(fmt::format("{} of the sweep's {} runs are in none of these shards",
                                     sweep.run_count() - sweep.results.size(), sweep.run_count()));
    std::vector<SweepPoint> points;
    std::vector<RunResult> alike;
    for (const auto& [run, result] : sweep.results) {
        alike.push_back(result);
        if (alike.size() == sweep.seeds)
            points.push_back({sweep.routings[sweep.routing_of(run)], sweep.load_of(run),
                              summarise(std::exchange(alike, {}))});
    }
    return points;
}

void write_shard(std::ostream& output, const Sweep& sweep) {
    nlohmann::ordered_json stored{{"version", shard_format_version},
                                  {"setting", sweep.setting},
                                  {"routings", sweep.routings},
                                  {"loads", sweep.loads},
                                  {"seeds", sweep.seeds},
                                  {"cycle_ns", sweep.cycle_nanoseconds},
                                  {"flit_bytes", sweep.flit_bytes},
                                  {"scripted", sweep.scripted},
                                  {"runs", nlohmann::ordered_json::array()}};
    for (const auto& [run, result] : sweep.results) {
        stored["runs"].push_back({{"run", run}, {"deadlock", result.deadlock}});
        for (const auto& [name, field] : measure_names)
            stored["runs"].back()[std::string(name)] = result.measures.*field;
    }
    output << stored.dump(1, ' ', true, nlohmann::ordered_json::error_handler_t::replace) << '\n';
}

void merge_shard(std::istream& input, const std::string& file_name, Sweep& sweep) {
    const JsonDocument document(input, file_name);
    const JsonValue root = document.root();
    const Sweep plan = read_plan(root);
    if (sweep.routings.empty()) sweep = plan;
    const auto key = [](const Sweep& some) {
        return std::tie(some.setting, some.routings, some.loads, some.seeds);
    };
    if (key(plan) != key(sweep))
        root.member("setting").fail("this shard is of another sweep than the first");
    for (const JsonValue& stored : root.member("runs").items()) {
        RunResult& result = sweep.results[stored.member("run").whole_number(sweep.run_count() - 1)];
        result.deadlock = stored.member("deadlock").text();
        for (const auto& [name, field] : measure_names)
            result.measures.*field =
                stored.member(std::string(name)).number_between(0, largest_measure);
    }
}

void write_csv(std::ostream& output, const Sweep& sweep) {
    output << "routing,load,deadlock";
    for (const auto& [name, field] : measure_names) output << ',' << name << ',' << name << "_ci95";
    output << '\n';
    for (const auto& [routing, load, summary] : points_of(sweep)) {
        output << fmt::format("{},{},{}", as_csv(routing), load, !summary.deadlock.empty());
        for (const auto& [name, field] : measure_names)
            output << fmt::format(
                ",{:.8g},{}", summary.mean.*field,
                summary.margin ? fmt::format("{:.4g}", *summary.margin.*field) : "");
        output << '\n';
    }
}

std::vector<Plot> plots_of(const Sweep& sweep) {
    const char* offered = "Load, flits for each source and cycle";
    std::vector<Plot> plots{{"Mean latency", offered, "Cycles", true},
                            {"Throughput", offered, "Flits for each host and cycle"}};
    for (const auto& [routing, load, summary] : points_of(sweep)) {
        plots[0].add(routing, load, summary.deadlock.empty() ? summary.mean.latency_mean : 0);
        plots[1].add(routing, load, summary.mean.throughput);
    }
    return plots;
}

}  // namespace ibweave
