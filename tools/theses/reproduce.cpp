#include <fmt/format.h>

#include <algorithm>
#include <iostream>

#include "support/errors.hpp"
#include "support/text.hpp"
#include "theses/experiments/theses.hpp"
#include "tools/common/arguments.hpp"
#include "tools/common/output.hpp"

namespace ibweave {

namespace {

struct ReproduceOptions {
    std::vector<std::string> names;
    std::string out;
    unsigned threads = 0;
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

ExitCode reproduce(const ReproduceOptions& options) {
    const std::vector<Experiment> experiments = chosen_experiments(options.names);
    Json claims = Json::array();
    ProgressBar bar;
    for (const auto& [name, claim, run] : experiments) {
        const Finding finding = run(Workers(options.threads));
        if (!options.out.empty() && !finding.plots.empty())
            write_to(fmt::format("{}/{}.svg", options.out, name),
                     [&](std::ostream& out) { write_svg(out, finding.plots); });
        claims.push_back({{"name", name},
                          {"claim", claim},
                          {"measured", finding.measured},
                          {"verdict", to_string(finding.verdict)}});
        if (options.json) {
            bar.show(claims.size(), experiments.size());
        } else {
            std::cout << fmt::format("{}\n  Claim     {}\n  Measured  {}\n  Verdict   {}\n", name,
                                     claim, finding.measured, to_string(finding.verdict))
                      << std::flush;
        }
    }
    if (options.json) print_json({{"claims", std::move(claims)}});
    return ExitCode::Sound;
}

}  // namespace

void add_reproduce_command(Commands& commands) {
    auto [command, options] = commands.add(reproduce, "reproduce", "Test the claims of the theses");
    command.add_option("NAME", options.names, "Default: all experiments");
    add_text(command, "--out", options.out, "DIR", "Write the plots here");
    add_threads(command, options.threads);
    add_json(command, options.json);
}

}  // namespace ibweave
