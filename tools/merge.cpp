#include "formats/line_reader.hpp"
#include "study/shard_file.hpp"
#include "sweep_output.hpp"

namespace ibweave {

ExitCode merge(const MergeOptions& options) {
    Sweep sweep;
    for (const std::string& file : options.shards) read_file(file, merge_shard, sweep);
    return show_sweep(sweep, options.output);
}

}  // namespace ibweave
