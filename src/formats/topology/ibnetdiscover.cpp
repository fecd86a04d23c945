// The syntax of ibnetdiscover's output.
//
// Dumps come with prompts, banners and error messages in them, so a line that does not begin like a
// record is skipped. That cannot hide damage, as every cable is listed from both ends. A line that
// does begin like a record has to be whole.

#include "formats/topology/ibnetdiscover.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <map>
#include <ostream>
#include <utility>

#include "formats/text/node_description.hpp"
#include "formats/text/scanner.hpp"
#include "formats/topology/field_reader.hpp"
#include "formats/topology/topology_dialects.hpp"
#include "support/text.hpp"

namespace ibweave {

namespace {

/// What follows the '#' of a record.
struct Remark {
    Scanner before;
    std::string_view description;
    Scanner after;
};

class RecordParser : FieldReader {
public:
    explicit RecordParser(LineReader& lines) : FieldReader(lines) {}

    std::vector<NodeRecord> run() && {
        while (const auto line = lines_.next()) read_line(Scanner(*line));
        if (awaits_node_) lines_.fail("the file ends within a node's record; it is truncated");
        return std::move(nodes_);
    }

private:
    void read_line(Scanner line) {
        if (line.take("[")) {
            if (const auto port = line.decimal(); port && line.take("]")) read_port(*port, line);
        } else if (const auto type = take_node_type(line)) {
            read_node(*type, line);
        } else if (line.take("vendid=")) {
            awaits_node_ = true;
        } else if (line.take("devid=")) {
            device_id_ = line.hexadecimal().value_or(0);
        } else if (line.take("switchguid=") && line.hexadecimal()) {
            port_zero_guid_ = bracketed_guid(line);
        } else if (line.take("base port") || line.take("enhanced port")) {
            lines_.fail("this is the end of a Switch line; was that wrapped?");
        }
    }

    void read_node(NodeType type, Scanner line) {
        const auto port_count = line.decimal();
        if (!port_count) return;
        require_room_beside(nodes_.size());
        NodeRecord node{.line = lines_.line_number(),
                        .name = node_name(line),
                        .port_count = valid_port_count(*port_count),
                        .device_id = std::exchange(device_id_, 0)};
        if (node.name.type != type)
            lines_.fail("the letter in the node's name does not match its type");
        Remark remark = read_remark(line);
        node.description = remark.description;
        node.port_zero_guid = std::exchange(port_zero_guid_, std::nullopt).value_or(node.name.guid);
        if (type == NodeType::Switch && (!remark.after.at_end() || lines_.ended_within_line())) {
            node.enhanced_port_zero = remark.after.take("enhanced");
            node.lid = read_lid(remark.after);
            node.lmc = read_lmc(remark.after);
        }
        nodes_.push_back(std::move(node));
        awaits_node_ = false;
    }

    void read_port(std::uint64_t own_port, Scanner line) {
        if (nodes_.empty() || awaits_node_)
            lines_.fail("this port belongs to no node: the Switch, Ca or Rt line is missing");
        NodeRecord& node = nodes_.back();
        PortRecord port{.line = lines_.line_number(),
                        .port = valid_port(own_port, node.port_count)};
        port.guid = after_port_number(line, node.name.type);
        port.peer = node_name(line);
        const auto peer_port = line.take("[") ? line.decimal() : std::nullopt;
        if (!peer_port || !line.take("]")) missing("the peer's port number");
        port.peer_port = valid_port(*peer_port, number(last_port));
        port.peer_guid = after_port_number(line, port.peer.type);

        Remark remark = read_remark(line);
        if (node.name.type != NodeType::Switch) {
            if (!port.guid) missing("the port's GUID");
            port.lid = read_lid(remark.before);
            port.lmc = read_lmc(remark.before);
        }
        port.rate = read_rate(remark.after);
        if (node.ports.size() == node.port_count)
            lines_.fail("the node has more port lines than ports");
        node.ports.push_back(port);
    }

    NodeName node_name(Scanner& line) const {
        for (const NodeType type : {NodeType::Switch, NodeType::Adapter, NodeType::Router}) {
            if (!line.take(std::string{'"', static_cast<char>(type), '-'})) continue;
            Scanner name = line;
            if (const auto guid = line.hexadecimal(); guid && line.take("\""))
                return {type, Guid{*guid}};
            if (const auto digits = name.until("\""))
                lines_.fail("the GUID in the name {} is not hexadecimal",
                            quote(std::string{static_cast<char>(type), '-'}.append(*digits)));
        }
        missing("a node's name, such as \"S-0002c90200400000\",");
    }

    /// ibdiagnet puts a label such as "(1/2/1)" or "(3)" first, and on a switch only that.
    std::optional<Guid> bracketed_guid(Scanner& line) const {
        std::optional<std::string_view> last;
        while (line.take("(")) last = require(line.until(")"), "the GUID in brackets");
        if (!last || last->find('/') != std::string_view::npos) return std::nullopt;
        const auto guid = as_hexadecimal(*last);
        if (!guid) lines_.fail("the GUID {} is not hexadecimal", quote(*last));
        return Guid{*guid};
    }

    std::optional<Guid> after_port_number(Scanner& line, NodeType owner) const {
        if (line.take("[ext")) line.skip_past("]");
        while (owner == NodeType::Switch && line.take("("))
            require(line.until(")"), "the port's label");
        return bracketed_guid(line);
    }

    Remark read_remark(Scanner line) const {
        const std::string_view text = line.take("#") ? line.rest() : "";
        return {Scanner(text.substr(0, text.find('"'))), quoted_in(text),
                Scanner(text.substr(text.rfind('"') + 1))};
    }

    /// Some dumps have their LIDs blanked out, or say -1.
    Lid read_lid(Scanner& text) const {
        if (!text.skip_past("lid")) missing("the LID");
        if (text.take("-1")) return no_lid;
        return valid_lid(text.integer().value_or(0));
    }

    unsigned read_lmc(Scanner& text) const {
        return valid_lmc(require(text.take("lmc") ? text.decimal() : std::nullopt, "the LMC"));
    }

    /// From "lid 12 4xEDR". A rate that this version does not know is no error.
    Rate read_rate(Scanner text) const {
        if (!text.take("lid")) missing("the peer's LID");
        std::string_view word = text.word();
        if (word.find_first_not_of("-0123456789") == std::string_view::npos ||
            Scanner(word).has_hexadecimal_prefix())
            word = text.word();
        const Rate rate = parse_rate(word);
        if (word.empty() || (!rate.known() && text.at_end() && lines_.ended_within_line()))
            missing("the link's rate");
        return rate;
    }

    std::vector<NodeRecord> nodes_;
    std::optional<Guid> port_zero_guid_;
    std::uint64_t device_id_ = 0;
    bool awaits_node_ = false;
};

std::string node_name(const Endpoint& port) {
    const bool is_router = port.kind == EndpointKind::Router;
    const char letter = port.kind == EndpointKind::Management ? 'S' : is_router ? 'R' : 'H';
    return fmt::format("\"{}-{:016x}\"", letter, number(port.node_guid));
}

std::string peer_remark(const Endpoint& peer, Rate rate) {
    return fmt::format("\"{}\" lid {} {}", dumped_description(peer.description), number(peer.lid),
                       to_string(rate));
}

std::string identifiers(Guid node_guid, std::uint64_t device_id = 0) {
    return fmt::format("\nvendid=0x0\ndevid={:#x}\nsysimgguid={:#x}\n", device_id,
                       number(node_guid));
}

const Endpoint& port_zero_of(const Fabric& fabric, SwitchIndex at) {
    return fabric.endpoints()[fabric.management_endpoint(at)];
}

void write_switch(std::ostream& output, const Fabric& fabric, SwitchIndex at) {
    const Switch& node = fabric.switches()[at];
    output << identifiers(node.guid)
           << fmt::format(
                  "switchguid={:#x}({:x})\nSwitch\t{} {}\t\t# \"{}\" {} port 0 lid {} lmc {}\n",
                  number(node.guid), number(node.port_guid), node.port_count,
                  node_name(port_zero_of(fabric, at)), dumped_description(node.description),
                  node.enhanced_port_zero ? "enhanced" : "base", number(node.lid), node.lmc);
    for (const Link& link : fabric.links_of(at).subspan(1)) {
        if (!link.is_cabled()) continue;
        const Endpoint& peer = link.leads_to_switch() ? port_zero_of(fabric, link.peer_switch)
                                                      : fabric.endpoints()[link.peer_endpoint];
        output << fmt::format(
            "[{}]\t{}[{}]{}\t\t# {}\n", number(link.port), node_name(peer), number(link.peer_port),
            link.leads_to_switch() ? "" : fmt::format("({:x}) ", number(peer.guid)),
            peer_remark(peer, link.rate));
    }
}

void write_adapter(std::ostream& output, const Fabric& fabric,
                   std::span<const Endpoint* const> ports) {
    const Endpoint& node = *std::ranges::max(ports, {}, &Endpoint::node_port);
    const bool is_router = node.kind == EndpointKind::Router;
    output << identifiers(node.node_guid,
                          node.kind == EndpointKind::Aggregator ? aggregator_device_id : 0)
           << fmt::format("{}guid={:#x}\n{}\t{} {}\t\t# \"{}\"\n", is_router ? "rt" : "ca",
                          number(node.node_guid), is_router ? "Rt" : "Ca", number(node.node_port),
                          node_name(node), dumped_description(node.description));
    for (const Endpoint* port : ports) {
        const Endpoint& peer = port_zero_of(fabric, port->attached_switch);
        output << fmt::format("[{}]({:x}) \t{}[{}]\t\t# lid {} lmc {} {}\n",
                              number(port->node_port), number(port->guid), node_name(peer),
                              number(port->attached_port), number(port->lid), port->lmc,
                              peer_remark(peer, port->rate));
    }
}

}  // namespace

bool is_ibnetdiscover(std::string_view line) {
    Scanner text(line);
    return take_node_type(text) && !text.has_hexadecimal_prefix() && text.decimal();
}

std::vector<NodeRecord> read_ibnetdiscover(LineReader& lines) {
    return RecordParser(lines).run();
}

void write_ibnetdiscover(std::ostream& output, const Fabric& fabric) {
    output << "#\n# Topology file: written by ibweave\n#\n";
    // Adapters come first, because ibsim attaches its clients to the first node of the file.
    std::map<Guid, std::vector<const Endpoint*>> ports_of_node;
    for (const Endpoint& port : fabric.endpoints()) {
        if (port.kind != EndpointKind::Management) ports_of_node[port.node_guid].push_back(&port);
    }
    for (const Endpoint& port : fabric.endpoints()) {
        if (const auto node = ports_of_node.extract(port.node_guid))
            write_adapter(output, fabric, node.mapped());
    }
    for (SwitchIndex at = 0; at < fabric.switch_count(); ++at) write_switch(output, fabric, at);
}

}  // namespace ibweave
