#include "study/shard_file.hpp"

#include <nlohmann/json.hpp>

#include <tuple>

#include "formats/text/json_fields.hpp"

namespace ibweave {

namespace {

constexpr unsigned shard_format_version = 1;
constexpr double largest_measure = 1e30;
constexpr std::uint64_t most_seeds = 1'000'000;

LoadSweep read_plan(const JsonValue& root) {
    require_known_version(root.member("version"), shard_format_version);
    LoadSweep plan{.setting = root.member("setting").text(),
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

void write_shard(std::ostream& output, const LoadSweep& sweep) {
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
        if (result.measures.job_pace > 0)
            stored["runs"].back()["job_pace"] = result.measures.job_pace;
    }
    output << stored.dump(1, ' ', true, nlohmann::ordered_json::error_handler_t::replace) << '\n';
}

void merge_shard(const JsonValue& root, LoadSweep& sweep) {
    const LoadSweep plan = read_plan(root);
    if (sweep.routings.empty()) sweep = plan;
    const auto key = [](const LoadSweep& some) {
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
        if (const auto pace = stored.optional_member("job_pace"))
            result.measures.job_pace = pace->number_between(0, largest_measure);
    }
}

}  // namespace ibweave
