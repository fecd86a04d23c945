#include "audit.hpp"
#include "output.hpp"
#include "support/errors.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <iostream>

namespace ibweave {

namespace {

constexpr std::size_t most_findings_of_a_kind = 5;

Json audit_json(const Audit& audit) {
    Json object = report_json(audit.theirs->report);
    object["ibweave"] = nullptr;
    if (audit.ours) {
        const Json ours = report_json(audit.ours->report);
        for (const char* key : {"sound", "balance", "multicast"})
            object["ibweave"][key] = ours[key];
    }
    object["cabling"] = Json::array();
    for (const Finding& finding : audit.survey.findings) {
        object["cabling"].push_back({{"kind", to_string(finding.kind)},
                                     {"text", finding.text},
                                     {"link", link_json(audit.fabric, finding.link)}});
    }
    return object;
}

void print_contrast(const Audit& audit) {
    constexpr const char* columns = "{:<36}{:>13}{:>10}";
    print_row("Compared", fmt::format(columns, "", "these tables", "ibweave"));
    for (const auto& [label, theirs, ours] : contrast(audit))
        print_row("", fmt::format(columns, label, theirs.empty() ? "-" : theirs, ours));
}

void print_findings(std::span<const Finding> findings) {
    while (!findings.empty()) {
        const FindingKind kind = findings.front().kind;
        const std::size_t count = std::ranges::count(findings, kind, &Finding::kind);
        print_row("Cabling", fmt::format("{}: {}", in_words(to_string(kind)), count));
        for (const Finding& finding : findings.first(std::min(count, most_findings_of_a_kind)))
            print_row("", "  " + finding.text);
        if (count > most_findings_of_a_kind) print_row("", "  ...; --json lists all");
        findings = findings.subspan(count);
    }
}

}  // namespace

ExitCode check(const CheckOptions& options) {
    if (options.tables.directory.empty() && options.tables.lfts.empty())
        throw InputError("name the tables with --tables DIR or --lfts FILE");
    const Audit audit(options);
    if (options.json) {
        print_json(audit_json(audit));
    } else {
        print_report(audit.theirs->report);
        if (audit.ours) print_contrast(audit);
        print_findings(audit.survey.findings);
    }
    return audit.theirs->report.faults.empty() ? ExitCode::Sound : ExitCode::Faulty;
}

}  // namespace ibweave
