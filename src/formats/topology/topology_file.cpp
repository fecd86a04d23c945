#include "formats/topology/topology_file.hpp"

#include "formats/text/scanner.hpp"
#include "formats/topology/topology_dialects.hpp"

#include <algorithm>
#include <array>

namespace ibweave {

namespace {

struct Dialect {
    bool (*begins_record)(std::string_view);
    std::vector<NodeRecord> (*read)(LineReader&);
};

bool is_net_dump(std::string_view line) {
    Scanner text(line);
    return text.take("#") && text.take(":") && text.take("IB#");
}

std::vector<NodeRecord> refuse_net_dump(LineReader& lines) {
    while (!is_net_dump(lines.next().value())) {
    }
    lines.fail(
        "this is ibdiagnet's net_dump, which lacks the adapters' records; use the db_csv or lst "
        "file beside it");
}

constexpr std::array<Dialect, 7> dialects{{{is_diagnostic_database, read_diagnostic_database},
                                           {is_net_dump, refuse_net_dump},
                                           {is_ibsim_net, read_ibsim_net},
                                           {is_ibnetdiscover, read_ibnetdiscover},
                                           {is_port_report, read_port_report},
                                           {is_subnet_list, read_subnet_list},
                                           {is_link_info, read_link_info}}};

}  // namespace

Inventory read_topology(std::istream& input, const std::string& file_name) {
    LineReader lines(input, file_name);
    const auto* dialect = dialects.end();
    lines.look_ahead([&](std::string_view line) {
        dialect = std::ranges::find_if(dialects,
                                       [&](const Dialect& one) { return one.begins_record(line); });
        return dialect != dialects.end();
    });
    std::vector<NodeRecord> nodes =
        dialect != dialects.end() ? dialect->read(lines) : read_ibnetdiscover(lines);
    if (nodes.empty())
        fail_at(
            file_name, std::max<std::size_t>(lines.line_number(), 1),
            "the file ends with no Switch or Ca record and no link; it should be the output of "
            "ibnetdiscover or iblinkinfo, ibdiagnet's db_csv, a subnet list, or an ibsim net file");
    return assemble(std::move(nodes), file_name);
}

}  // namespace ibweave
