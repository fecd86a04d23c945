#include "formats/topology/topology_file.hpp"

#include "formats/topology/topology_dialects.hpp"

#include <algorithm>
#include <array>

namespace ibweave {

namespace {

struct Dialect {
    bool (*begins_record)(std::string_view);
    std::vector<NodeRecord> (*read)(LineReader&);
};

constexpr std::array<Dialect, 5> dialects{{{is_ibsim_net, read_ibsim_net},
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
        fail_at(file_name, std::max<std::size_t>(lines.line_number(), 1),
                "the file ends with no Switch or Ca record and no link; it should be the output of "
                "ibnetdiscover or iblinkinfo, a subnet list, or an ibsim net file");
    return assemble(std::move(nodes), file_name);
}

}  // namespace ibweave
