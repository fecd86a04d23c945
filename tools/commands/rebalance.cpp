#include "formats/config/policy_edit.hpp"
#include "formats/text/line_reader.hpp"
#include "tools/common/live_arguments.hpp"
#include "tools/report/status_output.hpp"

namespace ibweave {

namespace {

struct RebalanceOptions {
    PolicyTarget policy;
    bool accepts_losses = false;
    bool json = false;
};

ExitCode ask_for_rebalance(const RebalanceOptions& options) {
    const PolicyEditor editor(options.policy);
    // The number in the first policy that a master reads asks for nothing.
    if (!editor.is_default()) read_file(editor.file(), read_policy);
    raise_rebalance(editor.file(), options.accepts_losses);
    const std::optional<Status> status = editor.await_sweep();
    const std::optional<Status::Change> change = status ? editor.change_in(*status) : std::nullopt;
    if (options.json)
        print_json({{"change", change ? status_json(*status)["last_change"] : Json()}});
    else if (status)
        print("rebalanced: {}\n", change ? describe_figures(*change) : "no LFT entry changes");
    if (!status) return ExitCode::Sound;
    for (const auto& [code, text] : status->advice) {
        if (code == number(Notice::RebalanceDeclined)) print_warning(text);
    }
    return ExitCode::Sound;
}

}  // namespace

void add_rebalance_command(Commands& commands) {
    auto [command, options] = commands.add(ask_for_rebalance, "rebalance",
                                           "Route the subnet afresh, and wait for the tables");
    command.add_flag("--accept-losses", options.accepts_losses,
                     "Stop counting the uplinks, leaves and hosts that are gone as lost");
    add_json(command, options.json);
    add_policy_target(command, options.policy);
}

}  // namespace ibweave
