#include "formats/text/line_reader.hpp"
#include "study/shard_file.hpp"
#include "tools/common/arguments.hpp"
#include "tools/common/sweep_output.hpp"

namespace ibweave {

namespace {

struct MergeOptions {
    std::vector<std::string> shards;
    SweepOutput output;
};

ExitCode merge(const MergeOptions& options) {
    Sweep sweep;
    for (const std::string& file : options.shards) read_file(file, merge_shard, sweep);
    return show_sweep(sweep, options.output);
}

}  // namespace

void add_merge_command(Commands& commands) {
    auto [command, options] = commands.add(merge, "merge", "Report a sweep from its shards");
    command.add_option("SHARDS", options.shards, "Written by simulate --shard")
        ->type_name("FILE")
        ->required();
    add_json(command, options.output.json);
    add_sweep_output(command, options.output);
}

}  // namespace ibweave
