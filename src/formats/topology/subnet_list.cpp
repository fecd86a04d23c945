// { CA Ports:02 SystemGUID:.. NodeGUID:.. PortGUID:.. VenID:.. {node01} LID:000C PN:01 }
// { SW ... } PHY=4x LOG=ACT SPD=25
//
// All on one line, and all numbers but the last in hexadecimal. Old versions give no speed.

#include "formats/topology/link_list_reader.hpp"
#include "formats/topology/topology_dialects.hpp"
#include "support/text.hpp"

#include <map>

namespace ibweave {

namespace {

class SubnetListReader : LinkListReader {
public:
    explicit SubnetListReader(LineReader& lines) : LinkListReader(lines) {}

    std::vector<NodeRecord> run() && {
        while (const auto line = lines_.next()) {
            if (is_subnet_list(*line)) read_line(Scanner(*line));
        }
        list_.mirror_if_one_sided();
        return std::move(list_).records();
    }

private:
    void read_line(Scanner line) {
        const LinkEnd near = read_end(line);
        const LinkEnd far = read_end(line);
        const std::string_view width = line.take("PHY=") ? line.word() : "";
        if (!line.take("LOG=") || line.word().size() < 3) missing("the link's state");
        for (const LinkEnd* end : {&near, &far}) require_own_guid(*end);
        add_link(lines_.line_number(), near, far,
                 rate_of(width, line.take("SPD=") ? line.word() : ""));
    }

    void require_own_guid(const LinkEnd& end) {
        if (end.node.type != NodeType::Adapter) return;
        const auto [node, port] =
            adapter_ports_.try_emplace(end.guid, end.node.guid, end.port).first->second;
        if (node == end.node.guid && port != end.port)
            lines_.fail(
                "{} is called CA, but its ports share a GUID as a switch's do; some old lists call "
                "switches CA, so change that to SW",
                quote(end.description));
    }

    LinkEnd read_end(Scanner& line) const {
        const auto field = [&](std::string_view label) {
            return require(line.skip_past(label) ? line.hexadecimal() : std::nullopt, label);
        };
        LinkEnd end;
        end.node.type = require(line.take("{") ? take_type(line) : std::nullopt, "the node's type");
        end.port_count = valid_port_count(field("Ports:"));
        end.node.guid = Guid{field("NodeGUID:")};
        end.guid = Guid{field("PortGUID:")};
        const std::string_view braced = trimmed(require(
            line.skip_past("{") ? line.until("LID:") : std::nullopt, "the description in braces"));
        end.description = braced.substr(0, braced.rfind('}'));
        end.lid = valid_lid(require(line.hexadecimal(), "the LID"));
        end.port = valid_port(field("PN:"), end.port_count);
        if (!line.take("}")) missing("the closing brace");
        return end;
    }

    std::map<Guid, std::pair<Guid, Port>> adapter_ports_;
};

}  // namespace

bool is_subnet_list(std::string_view line) {
    Scanner text(line);
    return text.take("{") && take_type(text);
}

std::vector<NodeRecord> read_subnet_list(LineReader& lines) {
    return SubnetListReader(lines).run();
}

}  // namespace ibweave
