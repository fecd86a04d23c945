#include "audit/plan_check.hpp"
#include "fabric/link_slowness.hpp"
#include "formats/topology/plan_file.hpp"
#include "support/errors.hpp"
#include "tools/common/arguments.hpp"
#include "tools/report/assessment_output.hpp"
#include "tools/report/audit.hpp"
#include "tools/report/flaw_output.hpp"

#include <algorithm>

namespace ibweave {

namespace {

struct CheckCommandOptions : CheckOptions {
    std::string csv;
    std::string plan_out;
    std::vector<std::string> fail_on;
};

Json audit_json(const Audit& audit) {
    Json object =
        audit.theirs ? assessment_json(audit.theirs->assessment) : size_json(audit.fabric);
    if (!audit.theirs) object["sound"] = nullptr;
    object["ibweave"] = nullptr;
    if (audit.ours) {
        const Json ours = assessment_json(audit.ours->assessment);
        for (const char* key : {"sound", "balance", "multicast"})
            object["ibweave"][key] = ours[key];
        if (ours.contains("jobs")) object["ibweave"]["jobs"] = ours["jobs"];
    }
    object["cabling"] = flaws_json(audit);
    object["shape_known"] = audit.cabling.has_a_known_shape;
    return object;
}

void print_contrast(const Audit& audit) {
    constexpr const char* columns = "{:<36}{:>13}{:>10}";
    print_row("Compared", columns, "", "these tables", "ibweave");
    for (const auto& [label, theirs, ours] : contrast(audit))
        print_row("", columns, label, theirs.empty() ? "-" : theirs, ours);
}

void print_audit(const Audit& audit) {
    if (audit.theirs) {
        print_assessment(audit.theirs->assessment, audit.ours ? &audit.ours->assessment : nullptr);
        if (audit.ours) print_contrast(audit);
    } else {
        print_row("Verdict", "none, as no tables were named; only the cabling is checked");
        print_size(audit.fabric);
        if (const auto warning = unknown_rates_warning(audit.fabric))
            print_row("Warning", *warning);
        if (audit.cabling.flaws.empty()) print_row("Cabling", "no flaw is found");
    }
    print_flaws(audit.cabling.flaws);
    if (!audit.cabling.has_a_known_shape)
        print_row("Cabling",
                  "it is no tree or grid, so only --plan can find missing or swapped cables");
}

ExitCode check(const CheckCommandOptions& given) {
    CheckCommandOptions options = given;
    if (!options.tables.is_given()) {
        if (options.jobs || !options.tables.groups.empty())
            throw InputError("name the tables with --tables DIR or --lfts FILE");
        options.no_compare = true;
    }
    for (const std::string& out : {options.csv, options.plan_out})
        require_other_than_inputs(out, options);
    if (!options.csv.empty() && !options.plan_out.empty() &&
        weakly_canonical(std::filesystem::absolute(options.csv)) ==
            weakly_canonical(std::filesystem::absolute(options.plan_out)))
        throw InputError("--csv and --write-plan name the same file");
    const Audit audit(options);
    if (!options.csv.empty())
        write_to(options.csv, [&](std::ostream& out) { write_flaws_csv(out, audit); });
    if (!options.plan_out.empty())
        write_to(options.plan_out,
                 [&](std::ostream& out) { write_plan(out, plan_of(audit.fabric)); });
    if (options.json)
        print_json(audit_json(audit));
    else
        print_audit(audit);
    const bool has_fatal_flaw = std::ranges::any_of(audit.cabling.flaws, [&](const Flaw& flaw) {
        return has_word(options.fail_on, "cabling") ||
               has_word(options.fail_on, to_string(flaw.kind));
    });
    return has_fatal_flaw || (audit.theirs && !audit.theirs->assessment.faults.empty())
               ? ExitCode::Faulty
               : ExitCode::Sound;
}

}  // namespace

void add_check_command(Commands& commands) {
    auto [command, options] = commands.add(
        check, "check", "Audit the cabling, and prove and measure any engine's tables");
    add_fabric(command, options.fabric, options.json);
    add_tables(command, options.tables);
    add_jobs_or_hosts(command, options.jobs, options.jobs_file);
    add_steering(command, options.steer_paths);
    add_plans(command, options.plans);
    add_text(command, "--write-plan", options.plan_out, "FILE", "Write the cabling as an NDT file");
    add_text(command, "--csv", options.csv, "FILE", "Write every fault and flaw");
    std::vector<std::string> kinds{"cabling"};
    kinds.insert(kinds.end(), flaw_names.begin(), flaw_names.end());
    add_fail_on(command, options.fail_on, kinds);
    command.add_flag("--no-compare", options.no_compare, "Do not route the fabric for comparison");
    add_speeds_and_threads(command, options.ignore_speeds, options.threads);
}

}  // namespace ibweave
