#include "service/live_tables.hpp"

#include <algorithm>

namespace ibweave {

namespace {

/// For want of its own word, a switch holds what it was last given. The proof does not rely on
/// that.
void guess_lfts(const std::set<SwitchIndex>& unread, const Fabric& fabric, const Epoch& epoch,
                Lfts& lfts) {
    if (unread.empty() || !epoch.state()) return;
    const Lfts given = SnapshotView(epoch.state()->in_switches(), fabric).lfts();
    for (Lid lid{1}; lid <= lfts.highest_lid(); lid = lid + 1) {
        for (const SwitchIndex at : unread) lfts.column(lid)[at] = given.entry(at, lid);
    }
}

void blank_impossible_entries(const Fabric& fabric, Lfts& lfts) {
    for (Lid lid = no_lid; lid <= lfts.highest_lid(); lid = lid + 1) {
        for (SwitchIndex at = 0; at < fabric.switch_count(); ++at) {
            Port& port = lfts.column(lid)[at];
            if (lid == no_lid || number(port) >= fabric.links_of(at).size()) port = no_port;
        }
    }
}

void add_outputs(const MulticastTree& outputs, MulticastTree& tree) {
    tree.insert(tree.end(), outputs.begin(), outputs.end());
    std::ranges::sort(tree);
    tree.erase(std::unique(tree.begin(), tree.end()), tree.end());
}

}  // namespace

ReadTables read_tables(const SubnetScan& scan, const Fabric& fabric, const Epoch& epoch,
                       const std::set<Guid>& silent, const IgnoredEntries& ignored) {
    auto [lfts, without_lft] = scan.try_read_unicast(fabric, scan.highest_routed_lid());
    auto [trees, without_mft] = read_trees(scan, fabric);
    guess_lfts(without_lft, fabric, epoch, lfts);
    blank_impossible_entries(fabric, lfts);
    ReadTables read{.lfts = std::move(lfts), .mfts = std::move(trees), .are_trees_fixed = true};
    for (const Link& link : fabric.links()) read.active_links.push_back(link.leads_to_switch());
    for (SwitchIndex at = 0; at < fabric.switch_count(); ++at) {
        const Guid guid = fabric.switches()[at].guid;
        SickSwitch node{.at = at,
                        .is_lft_known = !without_lft.contains(at),
                        .is_mft_known = !without_mft.contains(at)};
        node.takes_lfts = node.is_lft_known && !silent.contains(guid) && !ignored.contains(guid);
        node.takes_mfts = node.is_mft_known;
        if (ignored.contains(guid)) node.unconfirmed = ignored.at(guid);
        std::erase_if(node.unconfirmed,
                      [&](const auto& entry) { return entry.first > read.lfts.highest_lid(); });
        if (!node.takes_lfts || !node.takes_mfts) read.sick.push_back(std::move(node));
    }
    return read;
}

std::pair<Mfts, std::set<SwitchIndex>> read_trees(const SubnetScan& scan, const Fabric& fabric) {
    auto [trees, unread] = scan.try_read_multicast(fabric);
    for (auto& [lid, tree] : trees) {
        MulticastTree mirrored;
        for (const SwitchPort output : tree) {
            const Link& link = fabric.link_at(output.owner, output.port);
            if (unread.contains(link.peer_switch))
                mirrored.push_back({link.peer_switch, link.peer_port});
        }
        add_outputs(mirrored, tree);
    }
    return {std::move(trees), std::move(unread)};
}

Mfts widest_trees(const Fabric& fabric, const ReadTables& read) {
    MulticastTree cables;
    for (const SickSwitch& sick : read.sick) {
        for (const Link& link : fabric.links_of(sick.at)) {
            if (!sick.is_mft_known && link.leads_to_switch())
                cables.insert(cables.end(),
                              {{sick.at, link.port}, {link.peer_switch, link.peer_port}});
        }
    }
    Mfts trees = read.mfts.value();
    for (auto& [lid, tree] : trees) {
        if (std::ranges::find_first_of(tree, cables) != tree.end()) add_outputs(cables, tree);
    }
    return trees;
}

}  // namespace ibweave
