#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <iostream>

#include "commands.hpp"
#include "emulation.hpp"
#include "emulator/events_file.hpp"
#include "emulator/soak.hpp"
#include "formats/line_reader.hpp"
#include "inputs.hpp"
#include "progress_bar.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"
#include "table_files.hpp"

namespace ibweave {

namespace {

/// Prints each step as it comes, and keeps only the totals.
class Chronicle {
public:
    Chronicle(const ReplayOptions& options, Emulator& emulator, std::size_t total)
        : options_(options), emulator_(emulator), total_(total) {}

    void add(const std::vector<std::string>& events, const Step& step) {
        ++steps_;
        if (!options_.out.empty() && step.failure.empty()) {
            write_tables(std::filesystem::path(options_.out) / fmt::format("step-{}", steps_),
                         {.compact = options_.compact, .with_fabric = true}, emulator_.subnet(),
                         emulator_.records(), emulator_.groups());
        }
        failed_ += step.failure.empty() ? 0 : 1;
        split_ += step.cut_off.empty() ? 0 : 1;
        unsafe_ += step.transition && step.transition->safety == MixSafety::Unsafe ? 1 : 0;
        entries_ += step.transition ? step.transition->rewrites.entries : 0;
        if (!options_.start.json) {
            std::cout << fmt::format("Step {}: {}\n", steps_, fmt::join(events, "\n  and "));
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
                        {"steps", std::move(listed_)}});
        } else {
            std::cout << fmt::format(
                "{} steps: {} failed, {} with hosts cut off, {} with a mix that could loop; {} "
                "entries changed\n",
                steps_, failed_, split_, unsafe_, entries_);
        }
        const auto fatal = [&](const char* name) {
            return std::ranges::count(options_.fail_on, name) > 0;
        };
        const bool bad =
            failed_ > 0 || (split_ > 0 && fatal("cut-off")) || (unsafe_ > 0 && fatal("unsafe-mix"));
        return bad ? ExitCode::Faulty : ExitCode::Sound;
    }

private:
    const ReplayOptions& options_;
    Emulator& emulator_;
    std::size_t total_;
    ProgressBar progress_;
    Json listed_ = Json::array();
    std::size_t steps_ = 0;
    std::size_t failed_ = 0;
    std::size_t split_ = 0;
    std::size_t unsafe_ = 0;
    std::uint64_t entries_ = 0;
};

/// All dumps are read before any is played, so that a bad one stops the run at its start.
struct Series {
    std::vector<Inventory> later;
    Fabric fullest;  ///< The groups file names its ports.
    Fabric last;     ///< The events happen to it.

    Series(const ReplayOptions& options, const Stage& stage)
        : fullest(stage.fabric), last(stage.fabric) {
        for (const std::string& file : options.later_fabrics) {
            later.push_back(load_inventory(file, stage.site_lists));
            std::vector<Inventory> pieces = split_managers_first(later.back(), stage.manager);
            if (pieces.empty()) throw InputError(file + ": the fabric has no switch");
            last = Fabric(std::move(pieces.front()));
            if (last.host_count() > fullest.host_count()) fullest = last;
        }
    }
};

std::vector<Moment> load_history(const ReplayOptions& options, const Stage& stage,
                                 const World& world) {
    if (options.soak > 0) return random_history(world, options.soak, options.seed);
    if (options.events.empty()) return {};
    const LidMap lids = stage.lids_for(world.whole());
    return read_file(options.events, read_events, PartNames(world.whole(), lids), world.groups());
}

}  // namespace

ExitCode replay(const ReplayOptions& options) {
    Stage stage(options.start);
    Series series(options, stage);
    std::vector<Group> groups;
    if (!options.start.groups.empty())
        groups = load_groups(options.start.groups, series.fullest, stage.lids_for(series.fullest));
    std::vector<Group> last_groups;
    last_groups.reserve(groups.size());
    for (const Group& group : groups)
        last_groups.push_back(carry_over(group, series.fullest, series.last));
    World world(series.last, std::move(last_groups));
    const std::vector<Moment> history = load_history(options, stage, world);

    Emulator emulator(stage.settings, stage.manager, std::move(stage.legacy));
    Chronicle chronicle(options, emulator, 1 + options.later_fabrics.size() + history.size());
    chronicle.add({escape(options.start.fabric.file)},
                  emulator.sweep({inventory_of(stage.fabric)}, groups, series.fullest));
    for (std::size_t dump = 0; dump < series.later.size(); ++dump)
        chronicle.add({escape(options.later_fabrics[dump])},
                      emulator.sweep({std::move(series.later[dump])}, groups, series.fullest));
    for (const Moment& moment : history) {
        std::vector<std::string> lines;
        for (const Event& event : moment) lines.push_back(spell(event, world));
        chronicle.add(lines, emulator.play(world, moment));
    }
    return chronicle.finish();
}

}  // namespace ibweave
