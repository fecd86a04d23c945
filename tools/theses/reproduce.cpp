#include <fmt/format.h>

#include <algorithm>
#include <iostream>

#include "support/errors.hpp"
#include "support/text.hpp"
#include "theses/experiments/finding_plot.hpp"
#include "theses/experiments/theses.hpp"
#include "tools/common/arguments.hpp"
#include "tools/common/output.hpp"

namespace ibweave {

namespace {

struct ReproduceOptions {
    std::vector<std::string> names;
    std::string out;
    unsigned threads = 0;
    bool is_small = false;
    bool json = false;
};

std::vector<Experiment> chosen_experiments(const std::vector<std::string>& names) {
    const std::span<const Experiment> all = all_experiments();
    if (names.empty()) return {all.begin(), all.end()};
    std::vector<Experiment> chosen;
    for (const std::string& name : names) {
        const auto found = std::ranges::find(all, name, &Experiment::name);
        if (found == all.end()) {
            std::string list;
            for (const Experiment& known : all) list += fmt::format("\n  {}", known.name);
            throw InputError("there is no experiment {}; choose from{}", quote(name), list);
        }
        chosen.push_back(*found);
    }
    return chosen;
}

Json finding_json(const Experiment& experiment, const Design& design, const Finding& finding) {
    Json settings = Json::array();
    for (const Result& result : finding.results)
        settings.push_back({{"name", result.setting.name},
                            {"role", to_string(result.setting.role)},
                            {"chosen_later", result.setting.is_chosen_later},
                            {"claimed", to_string(result.setting.expected)},
                            {"mean", result.figure.mean},
                            {"ci95", result.figure.margin},
                            {"limit", result.limit ? Json(*result.limit) : Json()},
                            {"result", to_string(result.bearing)}});
    return {{"name", experiment.name},
            {"claim", experiment.claim},
            {"measured", design.figure + ": " + finding.reason},
            {"verdict", to_string(finding.verdict)},
            {"bound", design.bound},
            {"seeds", seed_count},
            {"settings", std::move(settings)}};
}

void print_finding(const Experiment& experiment, const Design& design, const Finding& finding) {
    print("{}\n  Claim     {}\n  Measured  {}\n  Bound     {}\n", experiment.name, experiment.claim,
          design.figure, design.bound);
    print("    {:>15}  {:>7}  {:<12}{:<14}Setting\n", "Figure", "Limit", "Claimed", "Result");
    for (const Result& result : finding.results)
        print("    {:>15}  {:>7}  {:<12}{:<14}{}\n", to_string(result.figure),
              result.limit ? fmt::format("{:.3f}", *result.limit) : "",
              to_string(result.setting.expected), to_string(result.bearing),
              label_of(result.setting));
    print("  Verdict   {}\n  Because   {}\n", to_string(finding.verdict), finding.reason);
    std::cout.flush();
}

ExitCode reproduce(const ReproduceOptions& options) {
    const std::vector<Experiment> experiments = chosen_experiments(options.names);
    Json claims = Json::array();
    ProgressBar bar;
    for (const Experiment& experiment : experiments) {
        const Design design = experiment.design(options.is_small ? Size::Small : Size::Full);
        const Finding finding = carry_out(design, Workers(options.threads));
        if (!options.out.empty())
            write_to(fmt::format("{}/{}.svg", options.out, experiment.name),
                     [&](std::ostream& out) { write_finding_svg(out, design, finding); });
        claims.push_back(finding_json(experiment, design, finding));
        if (options.json)
            bar.show(claims.size(), experiments.size());
        else
            print_finding(experiment, design, finding);
    }
    if (options.json)
        print_json({{"claims", std::move(claims)}});
    else
        print(
            "Figures are means of {} seeds, with their 95% intervals. A limit is the figure of a "
            "scheme at the bound.\nA star marks a setting that was chosen after earlier runs.\n",
            seed_count);
    return ExitCode::Sound;
}

}  // namespace

void add_reproduce_command(Commands& commands) {
    auto [command, options] = commands.add(reproduce, "reproduce", "Test the claims of the theses");
    command.add_option("NAME", options.names, "Default: all experiments");
    add_text(command, "--out", options.out, "DIR", "Write the plots here");
    command.add_flag("--small", options.is_small, "Try the experiments out, on small fabrics");
    add_threads(command, options.threads);
    add_json(command, options.json);
}

}  // namespace ibweave
