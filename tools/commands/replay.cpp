#include <fmt/format.h>
#include <fmt/ranges.h>

#include <filesystem>

#include "emulator/events_file.hpp"
#include "emulator/soak.hpp"
#include "formats/text/line_reader.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"
#include "tools/common/arguments.hpp"
#include "tools/common/emulation.hpp"
#include "tools/common/gates.hpp"
#include "tools/common/inputs.hpp"
#include "tools/common/output.hpp"
#include "tools/common/table_files.hpp"

namespace ibweave {

namespace {

struct ReplayOptions {
    EmulationOptions start;
    std::vector<std::string> later_fabrics;
    std::string events;
    std::size_t soak = 0;
    std::uint64_t seed = 1;
    std::vector<std::string> fail_on;
    std::string out;
    bool compact = false;
};

/// Prints each step as it comes, and keeps only the totals.
class StepPrinter {
public:
    StepPrinter(const ReplayOptions& options, Emulator& emulator, std::size_t total)
        : options_(options), emulator_(emulator), total_(total) {}

    void add(const std::vector<std::string>& events, const Step& step) {
        ++steps_;
        if (!options_.out.empty() && step.failure.empty()) {
            write_tables(std::filesystem::path(options_.out) / fmt::format("step-{}", steps_),
                         {.compact = options_.compact, .with_fabric = true}, emulator_.subnet());
        }
        failed_ += step.failure.empty() ? 0 : 1;
        split_ += step.cut_off.empty() ? 0 : 1;
        if (step.transition) count(*step.transition);
        check_gates(step);
        if (!options_.start.json) {
            print("Step {}: {}\n", steps_, fmt::join(events, "\n  and "));
            print_step(step);
            return;
        }
        Json object{{"step", steps_}, {"events", events}};
        object.update(step_json(step));
        listed_.push_back(std::move(object));
        progress_.show(steps_, total_);
    }

    ExitCode finish() {
        if (options_.start.json) {
            print_json({{"sound", failed_ == 0},
                        {"failed_steps", failed_},
                        {"steps_with_hosts_cut_off", split_},
                        {"steps_with_unsafe_mix", unsafe_},
                        {"entries", entries_},
                        {"stages", stages_},
                        {"blanked_entries", blanked_},
                        {"steps", std::move(listed_)}});
        } else {
            print(
                "{} steps: {} failed, {} with hosts cut off, {} with an unsafe transition; {} "
                "entries changed in {} stages, {} blanked\n",
                steps_, failed_, split_, unsafe_, entries_, stages_, blanked_);
        }
        return failed_ > 0 || has_tripped_ ? ExitCode::Faulty : ExitCode::Sound;
    }

private:
    void check_gates(const Step& step) {
        const std::optional<Survey>& survey = emulator_.subnet().controller.last_survey();
        const std::shared_ptr<const Fabric> now = survey ? survey->fabric : nullptr;
        const std::shared_ptr<const Fabric> before = std::exchange(last_fabric_, now);
        if (options_.fail_on.empty() || !now) return;
        for (const std::string& gate : gates_tripped_by(step, before ? *before : *now, *now)) {
            if (!is_gate_asked_for(options_.fail_on, gate)) continue;
            print_warning(fmt::format("step {} fails on {}", steps_, gate));
            has_tripped_ = true;
        }
    }

    void count(const Transition& transition) {
        const StageFigures total = total_of(transition.stages);
        unsafe_ += total.safety == TransitionSafety::Unsafe ? 1 : 0;
        entries_ += transition.rewrites.entries;
        stages_ += transition.stages.size();
        blanked_ += total.blanked;
    }

    const ReplayOptions& options_;
    Emulator& emulator_;
    std::size_t total_;
    ProgressBar progress_;
    Json listed_ = Json::array();
    std::shared_ptr<const Fabric> last_fabric_;
    bool has_tripped_ = false;
    std::size_t steps_ = 0;
    std::size_t failed_ = 0;
    std::size_t split_ = 0;
    std::size_t unsafe_ = 0;
    std::uint64_t entries_ = 0;
    std::uint64_t stages_ = 0;
    std::uint64_t blanked_ = 0;
};

/// All dumps are read before any is played, so that a bad one stops the run at its start.
struct Series {
    std::vector<Inventory> later;
    Fabric fullest;  ///< The groups file names its ports.
    Fabric last;     ///< The events happen to it.

    Series(const ReplayOptions& options, const EmulationInputs& inputs)
        : fullest(inputs.fabric), last(inputs.fabric) {
        for (const std::string& file : options.later_fabrics) {
            later.push_back(load_inventory(file, inputs.site_lists));
            std::vector<Inventory> pieces = split_sm_first(later.back(), inputs.sm);
            if (pieces.empty()) throw InputError(file + ": the fabric has no switch");
            last = Fabric(std::move(pieces.front()));
            if (last.host_count() > fullest.host_count()) fullest = last;
        }
    }
};

std::vector<EventBatch> load_history(const ReplayOptions& options, const EmulationInputs& inputs,
                                     const EmulatedFabric& emulated) {
    if (options.soak > 0) return random_history(emulated, options.soak, options.seed);
    if (options.events.empty()) return {};
    const LidMap lids = inputs.lids_for(emulated.whole());
    return read_file(options.events, read_events, PartNames(emulated.whole(), lids),
                     emulated.groups());
}

ExitCode replay(const ReplayOptions& options) {
    EmulationInputs inputs(options.start);
    Series series(options, inputs);
    std::vector<Group> groups;
    if (!options.start.groups.empty())
        groups = load_groups(options.start.groups, series.fullest, inputs.lids_for(series.fullest));
    std::vector<Group> last_groups;
    last_groups.reserve(groups.size());
    for (const Group& group : groups)
        last_groups.push_back(carry_over(group, series.fullest, series.last));
    EmulatedFabric emulated(series.last, std::move(last_groups));
    const std::vector<EventBatch> history = load_history(options, inputs, emulated);

    Emulator emulator(inputs.settings, inputs.sm, std::move(inputs.previous));
    StepPrinter printer(options, emulator, 1 + options.later_fabrics.size() + history.size());
    printer.add({escape(options.start.fabric.file)},
                emulator.sweep({inventory_of(inputs.fabric)}, groups, series.fullest));
    for (std::size_t dump = 0; dump < series.later.size(); ++dump)
        printer.add({escape(options.later_fabrics[dump])},
                    emulator.sweep({std::move(series.later[dump])}, groups, series.fullest));
    for (const EventBatch& batch : history) {
        std::vector<std::string> lines;
        for (const Event& event : batch) lines.push_back(spell(event, emulated));
        printer.add(lines, emulator.play(emulated, batch));
    }
    return printer.finish();
}

}  // namespace

void add_replay_command(Commands& commands) {
    auto [command, options] =
        commands.add(replay, "replay", "Play a fabric's history as the plugin would meet it");
    add_emulation(command, options.start);
    command.add_option("LATER", options.later_fabrics, "Later dumps, in order")->type_name("FILE");
    auto* events =
        add_text(command, "--events", options.events, "FILE", "What then happens to the last dump");
    add_number(command, "--soak", options.soak, 1, most_batches, "That many random events instead")
        ->excludes(events);
    add_seed(command, options.seed, "For those. Default: 1")->needs("--soak");
    add_fail_on(command, options.fail_on, {gate_names.begin(), gate_names.end()});
    add_table_output(command, options.out, options.compact,
                     "Write the tables to DIR/step-1, DIR/step-2, ...");
}

}  // namespace ibweave
