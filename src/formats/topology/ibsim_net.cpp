// Switch 8 "leaf"
// [1] "node01"[1] w=2
//
// The settings w, s and e, or before a node `width`, `speed` and `extspeed`, are masks of what a
// port allows, as in PortInfo. A link runs at the best that its ends allow.

#include "formats/text/scanner.hpp"
#include "formats/topology/field_reader.hpp"
#include "formats/topology/topology_dialects.hpp"
#include "support/text.hpp"

#include <bit>
#include <map>

namespace ibweave {

namespace {

struct Allowed {
    std::uint64_t widths = 0b10;
    std::uint64_t speeds = 0b1;
    std::uint64_t extended_speeds = 0;

    Rate best() const {
        constexpr std::array<std::uint8_t, 5> by_width_bit{2, 1, 4, 8, 12};
        constexpr std::array by_speed_bit{Speed::Qdr, Speed::Sdr, Speed::Ddr, Speed::Qdr};
        constexpr std::array by_extended_bit{Speed::Unknown, Speed::Fdr, Speed::Edr, Speed::Hdr,
                                             Speed::Ndr};
        return {by_width_bit[widths == 0b10001 ? 0 : std::bit_width(widths & 0xF)],
                extended_speeds != 0 ? by_extended_bit[std::bit_width(extended_speeds & 0xF)]
                                     : by_speed_bit[std::bit_width(speeds & 0x7)]};
    }
};

class NetReader : FieldReader {
public:
    explicit NetReader(LineReader& lines) : FieldReader(lines) {}

    std::vector<NodeRecord> run() && {
        while (const auto line = lines_.next()) read_line(Scanner(*line));
        auto peer = peer_names_.begin();
        for (NodeRecord& node : nodes_) {
            for (PortRecord& port : node.ports) {
                const auto found = by_name_.find(*peer);
                if (found == by_name_.end())
                    fail_at(
                        lines_.file_name(), port.line,
                        fmt::format("no node is called {}; is the file truncated?", quote(*peer)));
                port.peer = found->second;
                ++peer;
            }
        }
        std::erase_if(nodes_, [](const NodeRecord& node) { return node.ports.empty(); });
        return std::move(nodes_);
    }

private:
    void read_line(Scanner line) {
        const std::string_view word = Scanner(line).word();
        if (word == "include" || word.starts_with("module") || word == "do" ||
            word.starts_with('@'))
            lines_.fail(
                "ibweave does not follow this command; load the file in ibsim and give it the "
                "output of ibnetdiscover");
        if (line.take("[")) {
            if (const auto port = line.decimal(); port && line.take("]")) read_port(*port, line);
        } else if (const auto type = take_node_type(line)) {
            if (const auto ports = line.decimal()) read_node(*type, valid_port_count(*ports), line);
        } else {
            read_setting(line);
        }
    }

    void read_setting(Scanner line) {
        const auto value = [&] {
            return require(line.skip_past("=") ? line.integer() : std::nullopt,
                           "the value after =");
        };
        const auto set_guid = [&](NodeType type) {
            if (line.rest().find('=') != std::string_view::npos) base_guid_[type] = value();
            next_guid_[type] = base_guid_[type] +
                               (line.skip_past("+") ? require(line.integer(), "the offset") : 0);
        };
        if (line.take("switchguid"))
            set_guid(NodeType::Switch);
        else if (line.take("hcaguid") || line.take("caguid"))
            set_guid(NodeType::Adapter);
        else if (line.take("rtguid"))
            set_guid(NodeType::Router);
        else if (line.take("width"))
            allowed_.widths = value();
        else if (line.take("speed"))
            allowed_.speeds = value();
        else if (line.take("extspeed"))
            allowed_.extended_speeds = value();
    }

    std::string read_name(Scanner& line) const {
        return std::string(
            require(line.take("\"") ? line.until("\"") : std::nullopt, "a node's name in quotes"));
    }

    void read_node(NodeType type, unsigned ports, Scanner line) {
        require_room_beside(nodes_.size());
        const Guid guid{next_guid_[type]};
        next_guid_[type] += type == NodeType::Switch ? 1 : ports + 1;
        NodeRecord& node = nodes_.emplace_back(
            NodeRecord{lines_.line_number(), {type, guid}, read_name(line), ports, guid});
        if (!by_name_.try_emplace(node.description, node.name).second)
            lines_.fail("another node has this name");
        if (!line.skip_past("#") || line.at_end()) return;
        node.description = line.rest().starts_with('"')
                               ? read_name(line)
                               : std::string(trimmed(remark_before_fields(line.rest())));
        node.enhanced_port_zero = Scanner(line).skip_past("enhanced port");
        read_lid(line, node);
    }

    static std::string_view remark_before_fields(std::string_view remark) {
        for (const char* field : {" enhanced port ", " base port ", " lid ", " lmc "})
            remark = remark.substr(0, remark.find(field));
        return remark;
    }

    template <typename Record>
    void read_lid(Scanner text, Record& record) const {
        if (text.skip_past("lid ")) record.lid = valid_lid(text.integer().value_or(0));
        if (text.take("lmc"))
            record.lmc = static_cast<unsigned>(text.decimal().value_or(0) & largest_lmc);
    }

    void read_port(std::uint64_t own_port, Scanner line) {
        if (nodes_.empty()) lines_.fail("this port belongs to no node");
        NodeRecord& node = nodes_.back();
        if (node.ports.size() == node.port_count)
            lines_.fail("the node has more port lines than ports");
        PortRecord& port = node.ports.emplace_back(
            PortRecord{lines_.line_number(), valid_port(own_port, node.port_count),
                       Guid{number(node.name.guid) + own_port}});
        if (line.take("(")) line.skip_past(")");
        peer_names_.push_back(read_name(line));
        port.peer_port = line.take("[")
                             ? valid_port(require(line.decimal(), "the peer's port number"))
                             : Port{1};
        port.rate = read_options(Scanner(line.until("#").value_or(line.rest())));
        read_lid(line, port);
        const Rate remarked = parse_rate(line.rest().substr(line.rest().rfind(' ') + 1));
        if (remarked.known()) port.rate = remarked;
    }

    Rate read_options(Scanner text) const {
        Allowed allowed = allowed_;
        while (const auto before = text.until("=")) {
            const std::uint64_t value = require(text.integer(), "the value after =");
            if (trimmed(*before).ends_with('w')) allowed.widths = value;
            if (trimmed(*before).ends_with('s')) allowed.speeds = value;
            if (trimmed(*before).ends_with('e')) allowed.extended_speeds = value;
        }
        return allowed.best();
    }

    std::vector<NodeRecord> nodes_;
    std::map<std::string, NodeName> by_name_;
    std::vector<std::string> peer_names_;  ///< For all ports, in order.
    std::map<NodeType, std::uint64_t> base_guid_{{NodeType::Adapter, 0x100000},
                                                 {NodeType::Switch, 0x200000}};
    std::map<NodeType, std::uint64_t> next_guid_ = base_guid_;
    Allowed allowed_;
};

}  // namespace

/// ibnetdiscover names each node after its GUID, and gives it a remark.
bool is_ibsim_net(std::string_view line) {
    Scanner text(line);
    if (!take_node_type(text) || !text.decimal() || !text.take("\"")) return false;
    const bool has_a_type = text.take("S-") || text.take("H-") || text.take("R-");
    const auto name = text.until("\"");
    // Digits may have been masked by hand.
    constexpr std::size_t digits_in_a_guid = 16;
    const bool named_by_guid =
        has_a_type && name &&
        (as_hexadecimal(*name) || (name->size() == digits_in_a_guid && name->starts_with('0')));
    return named_by_guid ? !text.take("#") : name.has_value();
}

std::vector<NodeRecord> read_ibsim_net(LineReader& lines) {
    return NetReader(lines).run();
}

}  // namespace ibweave
