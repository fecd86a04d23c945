#include "formats/topology/link_list.hpp"

#include <algorithm>

namespace ibweave {

namespace {

PortRecord port_record(std::size_t line, const LinkEnd& near, const LinkEnd& far, Rate rate) {
    return {line, near.port, near.guid, near.lid, near.lmc, far.node, far.port, far.guid, rate};
}

}  // namespace

NodeRecord& LinkList::record_of(std::size_t line, const LinkEnd& end) {
    const auto [entry, fresh] = index_.try_emplace(end.node.guid, nodes_.size());
    if (fresh)
        nodes_.push_back({line,
                          end.node,
                          end.description,
                          0,
                          end.guid,
                          end.lid,
                          end.lmc,
                          end.enhanced_port_zero,
                          {},
                          end.device_id});
    NodeRecord& node = nodes_[entry->second];
    node.port_count = std::max({node.port_count, end.port_count, number(end.port)});
    return node;
}

bool LinkList::add_link(std::size_t line, const LinkEnd& near, const LinkEnd& far, Rate rate) {
    record_of(line, far);
    far_ends_.emplace_back(index_.at(far.node.guid), port_record(line, far, near, rate));
    NodeRecord& node = record_of(line, near);
    node.ports.push_back(port_record(line, near, far, rate));
    return node.ports.size() <= node.port_count;
}

void LinkList::mirror_if_one_sided() {
    for (const auto& [node, port] : far_ends_) {
        if (std::ranges::count(nodes_[node].ports, port.port, &PortRecord::port) > 0) return;
    }
    for (const auto& [node, port] : far_ends_) nodes_[node].ports.push_back(port);
}

std::vector<NodeRecord> LinkList::records() && {
    std::erase_if(nodes_, [](const NodeRecord& node) { return node.ports.empty(); });
    return std::move(nodes_);
}

}  // namespace ibweave
