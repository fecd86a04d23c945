#include "formats/text/line_reader.hpp"
#include "study/shard_file.hpp"
#include "tools/common/arguments.hpp"
#include "tools/common/sweep_output.hpp"
#include "tools/report/failure_ranking.hpp"

namespace ibweave {

namespace {

struct MergeOptions {
    std::vector<std::string> shards;
    SweepOutput output;
    std::size_t top = 0;
};

ExitCode merge(const MergeOptions& options) {
    LoadSweep sweep;
    FailureRanking ranking;
    for (const std::string& file : options.shards) {
        read_file(file, [&](std::istream& input, const std::string& name) {
            const JsonDocument document(input, name);
            if (document.root().optional_member("failures"))
                merge_ranking_shard(document.root(), ranking);
            else
                merge_shard(document.root(), sweep);
            if (ranking.total > 0 && !sweep.routings.empty())
                document.root().fail("shards of whatif and of simulate cannot be merged");
        });
    }
    if (ranking.total == 0) return show_sweep(sweep, options.output);
    if (!options.output.csv.empty() || !options.output.svg.empty())
        throw InputError("--csv and --svg are for the shards of simulate");
    show_ranking(ranking, options.top, options.output.json);
    return ranking.trips_a_gate ? ExitCode::Faulty : ExitCode::Sound;
}

}  // namespace

void add_merge_command(Commands& commands) {
    auto [command, options] =
        commands.add(merge, "merge", "Report a sweep or a ranking from its shards");
    command.add_option("SHARDS", options.shards, "Written by simulate or whatif with --shard")
        ->type_name("FILE")
        ->required();
    add_number(command, "--top", options.top, 1, ~0U, "As for whatif");
    add_json(command, options.output.json);
    add_sweep_output(command, options.output);
}

}  // namespace ibweave
