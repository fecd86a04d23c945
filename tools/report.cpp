#include "audit.hpp"
#include "page_data.hpp"
#include "page_template.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

#include <filesystem>

namespace ibweave {

namespace {

/// Without a "<", no text can end the script element or begin a comment in it.
void write_for_a_script_element(std::ostream& output, const Json& data) {
    for (const char letter : data.dump(-1, ' ', true, Json::error_handler_t::replace)) {
        if (letter == '<')
            output << "\\u003c";
        else
            output.put(letter);
    }
}

}  // namespace

ExitCode write_report(const ReportOptions& options) {
    const TableSource& tables = options.audit.tables;
    for (const std::string& input :
         {options.audit.fabric.file, tables.lfts, tables.mcfdbs, tables.groups}) {
        if (std::error_code absent; std::filesystem::equivalent(input, options.out, absent))
            throw InputError("--out would replace the input " + quote(input));
    }
    const Audit audit(options.audit);
    const Json data = page_data(audit, std::filesystem::path(options.audit.fabric.file).filename());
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

}  // namespace ibweave
