// CA 12 1 0x0002c90300001001 4x EDR - SW 3 17 0x0002c90200400030 ( 'node01' - 'leaf-3' )
//
// A line has no node GUID, so each port of an adapter counts as a node.

#include "formats/topology/link_list_reader.hpp"
#include "formats/topology/topology_dialects.hpp"

namespace ibweave {

namespace {

class PortReportReader : LinkListReader {
public:
    explicit PortReportReader(LineReader& lines) : LinkListReader(lines) {}

    std::vector<NodeRecord> run() && {
        while (const auto line = lines_.next()) {
            if (is_port_report(*line)) read_line(Scanner(*line));
        }
        return std::move(list_).records();
    }

private:
    void read_line(Scanner line) {
        LinkEnd near = read_end(line);
        std::string rate(line.word());
        rate += line.word();
        if (!line.take("-")) {
            if (!line.take("'") || !line.rest().ends_with('\''))
                missing("the description in quotes");
            near.description = line.rest().substr(0, line.rest().size() - 1);
            require_room_beside(list_.node_count());
            return list_.add_idle_port(lines_.line_number(), near);
        }
        LinkEnd far = read_end(line);
        const auto near_name =
            line.take("(") && line.take("'") ? take_first_name(line) : std::nullopt;
        if (!near_name || !line.rest().ends_with(')')) missing("the pair of descriptions");
        near.description = *near_name;
        far.description = line.rest().substr(0, line.rest().rfind('\''));
        add_link(lines_.line_number(), near, far, parse_rate(rate));
    }

    /// A description may hold quotes and dashes itself.
    static std::optional<std::string_view> take_first_name(Scanner& line) {
        const std::string_view both = line.rest();
        while (const auto part = line.until("'")) {
            Scanner after = line;
            if (!after.take("-") || !after.take("'")) continue;
            line = after;
            return both.substr(0, part->data() + part->size() - both.data());
        }
        return std::nullopt;
    }

    LinkEnd read_end(Scanner& line) const {
        const NodeType type = require(take_type(line), "the node's type");
        const Lid lid = valid_lid(require(line.decimal(), "the LID"));
        const Port port = valid_port(require(line.decimal(), "the port's number"));
        const Guid guid{require(line.hexadecimal(), "the port's GUID")};
        return {{type, guid}, guid, port, lid};
    }
};

}  // namespace

bool is_port_report(std::string_view line) {
    Scanner text(line);
    return take_type(text) && text.decimal();
}

std::vector<NodeRecord> read_port_report(LineReader& lines) {
    return PortReportReader(lines).run();
}

}  // namespace ibweave
