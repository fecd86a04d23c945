#pragma once

#include "control/options.hpp"
#include "control/status_board.hpp"
#include "plugin/opensm.hpp"

namespace ibweave {

/// The plugin's options, as opensm.conf has them.
class Configuration {
public:
    /// `theirs` and `board` must outlive it.
    Configuration(const osm_subn_opt_t& theirs, StatusBoard& board, Log log);

    /// OpenSM reads its file again at each heavy sweep, but skips the plugins' line. This takes
    /// over the options that can change, and warns of the others.
    void reload();

    const LiveOptions& options() const { return options_; }

private:
    LiveOptions parse(const Log& log) const;
    void show() const;

    const osm_subn_opt_t& theirs_;
    StatusBoard& board_;
    Log log_;
    unsigned their_lmc_;  ///< Before the plugin has set its own.
    std::string text_;
    LiveOptions options_;
};

/// Whether OpenSM was started with `-o`, which it keeps to itself.
bool is_told_to_run_once();

/// Found as OpenSM finds it, which keeps the answer to itself.
const char* cache_directory();

}  // namespace ibweave
