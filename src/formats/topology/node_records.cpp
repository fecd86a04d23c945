// Checks a dump's records against each other and joins them into an inventory.

#include "formats/topology/node_records.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "formats/text/line_reader.hpp"

namespace ibweave {

namespace {

class Assembler {
public:
    Assembler(std::vector<NodeRecord> nodes, const std::string& file_name)
        : nodes_(std::move(nodes)), file_name_(file_name) {}

    Inventory run() && {
        for (NodeRecord& node : nodes_) register_node(node);
        for (const NodeRecord& node : nodes_) {
            for (const PortRecord& port : node.ports) add_link(node, port);
        }
        return std::move(inventory_);
    }

private:
    struct Known {
        const NodeRecord* node = nullptr;
        SwitchIndex index = no_index;
    };

    void register_node(NodeRecord& node) {
        const auto [entry, fresh] = known_.try_emplace(node.name.guid, Known{&node});
        if (!fresh) duplicate(node.line, "node", node.name.guid, entry->second.node->line);
        if (node.ports.empty())
            fail_at(file_name_, node.line, "this node has no cabled port; is the file truncated?");
        std::ranges::stable_sort(node.ports, {}, &PortRecord::port);
        if (const auto twin = std::ranges::adjacent_find(node.ports, {}, &PortRecord::port);
            twin != node.ports.end()) {
            fail_at(file_name_, twin[1].line,
                    fmt::format("port {} is already listed on line {}", number(twin->port),
                                twin->line));
        }
        if (node.name.type != NodeType::Switch) {
            for (const PortRecord& port : node.ports) register_port(*port.guid, port.line);
            return;
        }
        register_port(node.port_zero_guid, node.line);
        entry->second.index = static_cast<SwitchIndex>(inventory_.switches.size());
        inventory_.switches.push_back({.guid = node.name.guid,
                                       .port_guid = node.port_zero_guid,
                                       .description = node.description,
                                       .port_count = node.port_count,
                                       .lid = node.lid,
                                       .lmc = node.lmc,
                                       .enhanced_port_zero = node.enhanced_port_zero,
                                       .ports_without_peer = node.ports_without_peer});
    }

    void register_port(Guid guid, std::size_t line) {
        if (guid == Guid{}) fail_at(file_name_, line, "a port's GUID cannot be zero");
        const auto [entry, fresh] = port_lines_.try_emplace(guid, line);
        if (!fresh) duplicate(line, "port", guid, entry->second);
    }

    [[noreturn]] void duplicate(std::size_t line, std::string_view kind, Guid guid,
                                std::size_t first_line) const {
        fail_at(file_name_, line,
                fmt::format("duplicate {} GUID {}, first used on line {}", kind, to_string(guid),
                            first_line));
    }

    const PortRecord& far_end(const NodeRecord& node, const PortRecord& port) const {
        const auto fail = [&](std::string_view problem) {
            fail_at(file_name_, port.line,
                    fmt::format("port {} leads to port {} of {}, {}", number(port.port),
                                number(port.peer_port), to_string(port.peer.guid), problem));
        };
        const auto known = known_.find(port.peer.guid);
        if (known == known_.end()) fail("which has no record; is the file truncated?");
        const NodeRecord& peer = *known->second.node;
        const auto far =
            std::ranges::lower_bound(peer.ports, port.peer_port, {}, &PortRecord::port);
        if (far == peer.ports.end() || far->port != port.peer_port) {
            fail(
                fmt::format("but the record on line {} does not list that port: the ends disagree, "
                            "or the file is truncated",
                            peer.line));
        }
        if (&*far == &port) fail("which is the port itself");
        if (far->peer != node.name || far->peer_port != port.port) {
            fail(fmt::format("but the ends disagree: on line {} that port leads to port {} of {}",
                             far->line, number(far->peer_port), to_string(far->peer.guid)));
        }
        if (peer.name.type != NodeType::Switch && port.peer_guid && port.peer_guid != far->guid) {
            fail(fmt::format("but the ends disagree: line {} gives that port another GUID",
                             far->line));
        }
        return *far;
    }

    void add_link(const NodeRecord& node, const PortRecord& port) {
        const Rate rate = slower_known(port.rate, far_end(node, port).rate);
        const SwitchPort near{known_.at(node.name.guid).index, port.port};
        const SwitchPort far{known_.at(port.peer.guid).index, port.peer_port};
        if (far.owner == no_index) return;
        if (near.owner != no_index) {
            if (near < far) inventory_.cables.push_back({near, far, rate});
            return;
        }
        inventory_.endpoints.push_back(
            {.kind = node.name.type == NodeType::Router
                         ? EndpointKind::Router
                         : adapter_kind(node.description, node.device_id),
             .guid = *port.guid,
             .node_guid = node.name.guid,
             .node_port = port.port,
             .description = node.description,
             .attached_switch = far.owner,
             .attached_port = far.port,
             .rate = rate,
             .lid = port.lid,
             .lmc = port.lmc});
    }

    std::vector<NodeRecord> nodes_;
    const std::string& file_name_;
    std::unordered_map<Guid, Known> known_;
    std::unordered_map<Guid, std::size_t> port_lines_;
    Inventory inventory_;
};

}  // namespace

Inventory assemble(std::vector<NodeRecord> nodes, const std::string& file_name) {
    return Assembler(std::move(nodes), file_name).run();
}

}  // namespace ibweave
