// START_NODES
// NodeDesc,NumPorts,NodeType,NodeGUID,...
// "leaf-3",65,2,0x0002c90200400030,...
// END_NODES
//
// ibdiagnet's db_csv. NODES, PORTS and LINKS tell of the cabling, and may come in any order.

#include <map>
#include <set>

#include "formats/text/csv.hpp"
#include "formats/topology/link_list_reader.hpp"
#include "formats/topology/topology_dialects.hpp"
#include "support/text.hpp"

namespace ibweave {

namespace {

constexpr std::string_view section_start = "START_";

class DatabaseReader : LinkListReader {
public:
    explicit DatabaseReader(LineReader& lines) : LinkListReader(lines) {}

    std::vector<NodeRecord> run() && {
        while (const auto line = lines_.next()) {
            if (is_diagnostic_database(*line))
                read_section(name_in(*line).substr(section_start.size()));
        }
        for (const char* name : {"NODES", "PORTS", "LINKS"}) {
            if (!sections_.contains(name))
                lines_.fail("the file ends with no section {}; is it truncated?", name);
        }
        for (const auto& [line, one, other] : cables_) add_cable(line, one, other);
        for (const auto& [place, port] : ports_) {
            if (port.is_up && !port.has_cable && place.second != management_port)
                list_.add_port_without_peer(port.line, end_at(port.line, place));
        }
        return std::move(list_).records();
    }

private:
    using Place = std::pair<Guid, Port>;

    struct PortRow {
        std::size_t line = 0;
        Guid guid{};
        Lid lid = no_lid;
        unsigned lmc = 0;
        Rate rate;
        bool is_up = false;
        bool has_cable = false;
    };

    /// A spreadsheet pads every row with commas.
    static std::string name_in(std::string_view line) {
        return std::string(line.substr(0, line.find(',')));
    }

    void read_section(const std::string& name) {
        const auto read_row = name == "NODES"   ? &DatabaseReader::read_node
                              : name == "PORTS" ? &DatabaseReader::read_port
                              : name == "LINKS" ? &DatabaseReader::read_cable
                                                : nullptr;
        if (read_row == nullptr) return;
        if (!sections_.insert(name).second) lines_.fail("there is a second section {}", name);
        columns_.clear();
        places_.clear();
        while (const auto line = lines_.next()) {
            if (name_in(*line) == "END_" + name) return;
            if (line->find_first_not_of(',') == std::string_view::npos) continue;
            row_ = require(split_csv(*line), "a closing quote");
            if (columns_.empty())
                columns_ = row_;
            else
                (this->*read_row)();
        }
        lines_.fail("the file ends within the section {}; it is truncated", name);
    }

    const std::string& text_in(std::string_view column) {
        auto known = places_.find(column);
        if (known == places_.end()) {
            const auto place = find_column(columns_, column);
            if (!place) lines_.fail("this section has no column {}", column);
            known = places_.emplace(column, *place).first;
        }
        if (known->second >= row_.size()) missing(column);
        return row_[known->second];
    }

    std::uint64_t number_in(std::string_view column) {
        const std::string& text = text_in(column);
        const auto value = text == "N/A" ? 0 : as_integer(text);
        if (!value) lines_.fail("{} is {}, which is no number", column, quote(text));
        return *value;
    }

    void read_node() {
        const std::uint64_t type = number_in("NodeType");
        if (type == 0 || type > 3) lines_.fail("NodeType {} is not 1, 2 or 3", type);
        constexpr std::array types{NodeType::Adapter, NodeType::Switch, NodeType::Router};
        require_room_beside(nodes_.size());
        const LinkEnd node{.node = {types.at(type - 1), Guid{number_in("NodeGUID")}},
                           .description = text_in("NodeDesc"),
                           .port_count = valid_port_count(number_in("NumPorts")),
                           .device_id = number_in("DeviceID")};
        if (!nodes_.emplace(node.node.guid, node).second)
            lines_.fail("duplicate node GUID {}", to_string(node.node.guid));
    }

    /// The speed has LinkSpeedActive in its lowest byte, the extended speed in the next, FDR10 in
    /// the third and XDR in the fourth.
    void read_port() {
        constexpr std::uint64_t state_down = 1;
        const std::uint64_t speed = number_in("LinkSpeedActv");
        const auto byte = [&](unsigned place) {
            return static_cast<unsigned>(speed >> 8 * place & 0xFF);
        };
        Rate rate = decode_rate(static_cast<unsigned>(number_in("LinkWidthActv")), byte(0), byte(1),
                                byte(2) == 1);
        if (byte(2) > 1 || byte(3) > 0) rate.speed = byte(3) == 1 ? Speed::Xdr : Speed::Unknown;
        const Place place{Guid{number_in("NodeGuid")},
                          static_cast<Port>(valid_port_count(number_in("PortNum")))};
        ports_[place] = {lines_.line_number(),
                         Guid{number_in("PortGuid")},
                         valid_lid(number_in("LID")),
                         valid_lmc(number_in("LMC")),
                         rate,
                         number_in("PortState") > state_down};
    }

    void read_cable() {
        cables_.emplace_back(
            lines_.line_number(),
            Place{Guid{number_in("NodeGuid1")}, valid_port(number_in("PortNum1"))},
            Place{Guid{number_in("NodeGuid2")}, valid_port(number_in("PortNum2"))});
    }

    PortRow& port_at(std::size_t line, Place place) {
        const auto found = ports_.find(place);
        if (found == ports_.end())
            fail_at(lines_.file_name(), line,
                    fmt::format("PORTS has no row for port {} of {}", number(place.second),
                                to_string(place.first)));
        return found->second;
    }

    LinkEnd end_at(std::size_t line, Place place) {
        const auto node = nodes_.find(place.first);
        if (node == nodes_.end())
            fail_at(lines_.file_name(), line, "NODES has no row for " + to_string(place.first));
        LinkEnd end = node->second;
        const PortRow& owner = port_at(
            line, end.node.type == NodeType::Switch ? Place{place.first, management_port} : place);
        end.guid = owner.guid;
        end.port = place.second;
        end.lid = owner.lid;
        end.lmc = owner.lmc;
        return end;
    }

    void add_cable(std::size_t line, Place one, Place other) {
        for (const auto& [near, far] : {std::pair{one, other}, std::pair{other, one}}) {
            PortRow& port = port_at(line, near);
            port.has_cable = true;
            add_link(line, end_at(line, near), end_at(line, far), port.rate);
        }
    }

    std::set<std::string> sections_;
    std::vector<std::string> columns_;
    std::map<std::string_view, std::size_t> places_;
    std::vector<std::string> row_;
    std::map<Guid, LinkEnd> nodes_;
    std::map<Place, PortRow> ports_;
    std::vector<std::tuple<std::size_t, Place, Place>> cables_;
};

}  // namespace

bool is_diagnostic_database(std::string_view line) {
    return line.starts_with(section_start);
}

std::vector<NodeRecord> read_diagnostic_database(LineReader& lines) {
    return DatabaseReader(lines).run();
}

}  // namespace ibweave
