#include "page_template.hpp"
#include "tools/common/arguments.hpp"
#include "tools/report/audit.hpp"
#include "tools/report/page_data.hpp"

namespace ibweave {

namespace {

struct ReportOptions {
    CheckOptions audit;
    std::string out;
};

/// Without a "<", no text can end the script element or begin a comment in it.
void write_for_a_script_element(std::ostream& output, const Json& data) {
    for (const char letter : data.dump(-1, ' ', true, Json::error_handler_t::replace)) {
        if (letter == '<')
            output << "\\u003c";
        else
            output.put(letter);
    }
}

ExitCode write_report(const ReportOptions& options) {
    require_other_than_inputs(options.out, options.audit);
    const Audit audit(options.audit);
    const Json data = page_data(audit, options.audit);
    write_to(options.out, [&](std::ostream& output) {
        constexpr std::string_view mark = "{{data}}";
        const std::size_t place = page_template.find(mark);
        output << page_template.substr(0, place);
        write_for_a_script_element(output, data);
        output << page_template.substr(place + mark.size());
    });
    const bool sound = !audit.theirs || audit.theirs->assessment.faults.empty();
    const char* verdict = sound ? "sound" : "FAULTY";
    if (options.audit.json)
        print_json({{"sound", audit.theirs ? Json(sound) : Json()}, {"out", options.out}});
    else
        print_row("Verdict", audit.theirs
                                 ? verdict
                                 : "none, as no tables were named; the page shows ibweave's");
    return sound ? ExitCode::Sound : ExitCode::Faulty;
}

}  // namespace

void add_report_command(Commands& commands) {
    auto [command, options] =
        commands.add(write_report, "report", "Draw a fabric and its audit in one HTML file");
    add_fabric(command, options.audit.fabric, options.audit.json);
    add_text(command, "--out", options.out, "FILE", "The page to write")->required();
    add_tables(command, options.audit.tables);
    add_jobs_or_hosts(command, options.audit.jobs, options.audit.jobs_file);
    add_steering(command, options.audit.steer_paths);
    add_plans(command, options.audit.plans);
    add_speeds_and_threads(command, options.audit.ignore_speeds, options.audit.threads);
}

}  // namespace ibweave
