// stages_benchmark [EVENTS]: plays that many random events in all, with groups, on a few shapes,
// and prints the stages and the blanked entries. It exits with 1 if a step is unsound, a stage
// unsafe, or an entry blanked that nothing forced.

#include <fmt/format.h>

#include <map>
#include <mutex>

#include "emulator/emulator.hpp"
#include "emulator/soak.hpp"
#include "harness/fabrics.hpp"
#include "harness/sites.hpp"
#include "topology/generate/recipe.hpp"

namespace ibweave::testing {

namespace {

constexpr std::size_t events_in_a_history = 250;

struct Tally {
    std::size_t changes = 0;
    std::size_t stages = 0;
    std::size_t most_stages = 0;
    std::size_t with_blanks = 0;
    std::size_t waiting = 0;
    std::uint64_t entries = 0;
    std::uint64_t blanked = 0;
};

class Soak {
public:
    void play(const Recipe& recipe, std::uint64_t seed) {
        const Fabric fabric(generate_fabric(recipe));
        EmulatedFabric emulated(fabric, random_groups(fabric, 8, 6));
        Emulator emulator({.threads = 1}, std::nullopt);
        emulator.omit_advice();
        emulator.play(emulated, {});
        std::size_t played = 0;
        for (const EventBatch& batch : random_history(emulated, events_in_a_history, seed)) {
            if (++played == events_in_a_history * 9 / 10)
                note("rebalance", seed, emulator,
                     emulator.play(emulated, {{Event::Kind::Rebalance}}));
            note(kind_of(batch.front()), seed, emulator, emulator.play(emulated, batch));
        }
    }

    void print_rows(const std::string& shape) {
        for (const char* kind : {"fault", "return", "rebalance"}) {
            const Tally& tally = tallies_[kind];
            const auto share = [](auto part, auto whole) {
                return static_cast<double>(part) / static_cast<double>(whole);
            };
            fmt::print("| `{}` | {} | {} | {:.1f} | {} | {:.2f}% | {:.2f}% | {:.1f}% |\n", shape,
                       kind, tally.changes, share(tally.stages, tally.changes), tally.most_stages,
                       100 * share(tally.with_blanks, tally.changes),
                       100 * share(tally.blanked, tally.entries),
                       100 * share(tally.waiting, tally.changes));
        }
    }

    std::size_t steps = 0;
    std::size_t failures = 0;

private:
    static std::string kind_of(const Event& event) {
        if (event.kind == Event::Kind::LinkDown || event.kind == Event::Kind::SwitchDown)
            return "fault";
        return event.kind == Event::Kind::LinkUp || event.kind == Event::Kind::SwitchUp ? "return"
                                                                                        : "other";
    }

    /// The tables are verified once more, from nothing.
    static bool is_sound(OfflineSubnet& subnet) {
        const TableSet tables{subnet.lids(), subnet.unicast().lfts, subnet.mfts(), subnet.groups(),
                              subnet.unicast().vls};
        return check_tables(subnet.fabric(), tables, {}, Workers(1)).empty();
    }

    void note(const std::string& kind, std::uint64_t seed, Emulator& emulator, const Step& step) {
        const bool is_unsound = !step.failure.empty() || !is_sound(emulator.subnet());
        const std::vector<StageFigures> stages = step.transition.value_or(Transition{}).stages;
        const StageFigures total = total_of(stages);
        const auto warns = [&](const char* text) {
            return std::ranges::any_of(step.warnings, [&](const std::string& line) {
                return line.find(text) != std::string::npos;
            });
        };
        const bool is_forced = kind == "fault" || kind == "rebalance";
        const std::scoped_lock lock(mutex_);
        ++steps;
        if (is_unsound || total.safety == TransitionSafety::Unsafe ||
            (!is_forced && total.blanked > 0) || warns("passed over")) {
            ++failures;
            fmt::print(stderr, "a {} of seed {} fails: {} {} {}\n", kind, seed, step.failure,
                       describe_stages(stages), step.warnings.empty() ? "" : step.warnings.front());
        }
        if (stages.empty()) return;
        Tally& tally = tallies_[kind];
        ++tally.changes;
        tally.stages += stages.size();
        tally.most_stages = std::max(tally.most_stages, stages.size());
        tally.with_blanks += total.blanked > 0 ? 1 : 0;
        tally.waiting += warns("wait for a rebalance") ? 1 : 0;
        tally.entries += step.transition->rewrites.entries;
        tally.blanked += total.blanked;
    }

    std::mutex mutex_;
    std::map<std::string, Tally> tallies_;
};

int run(std::size_t events) {
    const std::vector<Recipe> shapes{{"mport", {"6", "3"}},
                                     {"torus", {"5,5"}},
                                     {"dragonfly", {"3", "1", "2"}},
                                     {"random", {"24", "4", "1"}}};
    fmt::print(
        "| Shape | Event | Changes | Stages, mean | Most | Changes that blank | Entries blanked | "
        "Routes wait |\n|---|---|--:|--:|--:|--:|--:|--:|\n");
    std::size_t steps = 0;
    std::size_t failures = 0;
    for (const Recipe& shape : shapes) {
        Soak soak;
        Workers().for_each(events / shapes.size() / events_in_a_history,
                           [&](std::size_t seed, unsigned) {
                               Recipe recipe = shape;
                               recipe.damage.seed = seed + 1;
                               soak.play(recipe, seed + 1);
                           });
        soak.print_rows(command_for(shape));
        std::fflush(stdout);
        steps += soak.steps;
        failures += soak.failures;
    }
    fmt::print("\n{} steps, {} failed\n", steps, failures);
    return failures == 0 ? 0 : 1;
}

}  // namespace

}  // namespace ibweave::testing

int main(int count, char** arguments) {
    return ibweave::testing::run(count > 1 ? std::strtoul(arguments[1], nullptr, 10) : 1'000'000);
}
