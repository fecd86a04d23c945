#include "support/errors.hpp"
#include "tools/common/arguments.hpp"
#include "tools/report/assessment_output.hpp"
#include "tools/report/audit.hpp"

#include <algorithm>

namespace ibweave {

namespace {

constexpr std::size_t most_flaws_of_a_kind = 5;

Json audit_json(const Audit& audit) {
    Json object = assessment_json(audit.theirs->assessment);
    object["ibweave"] = nullptr;
    if (audit.ours) {
        const Json ours = assessment_json(audit.ours->assessment);
        for (const char* key : {"sound", "balance", "multicast"})
            object["ibweave"][key] = ours[key];
    }
    object["cabling"] = Json::array();
    for (const Flaw& flaw : audit.cabling.flaws) {
        object["cabling"].push_back({{"kind", to_string(flaw.kind)},
                                     {"text", flaw.text},
                                     {"link", link_json(audit.fabric, flaw.link)}});
    }
    return object;
}

void print_contrast(const Audit& audit) {
    constexpr const char* columns = "{:<36}{:>13}{:>10}";
    print_row("Compared", columns, "", "these tables", "ibweave");
    for (const auto& [label, theirs, ours] : contrast(audit))
        print_row("", columns, label, theirs.empty() ? "-" : theirs, ours);
}

void print_flaws(std::span<const Flaw> flaws) {
    while (!flaws.empty()) {
        const FlawKind kind = flaws.front().kind;
        const std::size_t count = std::ranges::count(flaws, kind, &Flaw::kind);
        print_row("Cabling", "{}: {}", in_words(to_string(kind)), count);
        for (const Flaw& flaw : flaws.first(std::min(count, most_flaws_of_a_kind)))
            print_row("", "  " + flaw.text);
        if (count > most_flaws_of_a_kind) print_row("", "  ...; --json lists all");
        flaws = flaws.subspan(count);
    }
}

ExitCode check(const CheckOptions& options) {
    if (!options.tables.is_given())
        throw InputError("name the tables with --tables DIR or --lfts FILE");
    const Audit audit(options);
    if (options.json) {
        print_json(audit_json(audit));
    } else {
        print_assessment(audit.theirs->assessment);
        if (audit.ours) print_contrast(audit);
        print_flaws(audit.cabling.flaws);
    }
    return audit.theirs->assessment.faults.empty() ? ExitCode::Sound : ExitCode::Faulty;
}

}  // namespace

void add_check_command(Commands& commands) {
    auto [command, options] =
        commands.add(check, "check", "Prove any engine's tables sound, and measure them");
    add_fabric(command, options.fabric, options.json);
    add_tables(command, options.tables);
    command.add_flag("--no-compare", options.no_compare, "Do not route the fabric for comparison");
    add_speeds_and_threads(command, options.ignore_speeds, options.threads);
}

}  // namespace ibweave
