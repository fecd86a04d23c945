#include "topology/generate/fat_tree.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "support/errors.hpp"
#include "topology/generate/inventory_builder.hpp"

namespace ibweave {

namespace {

constexpr unsigned most_levels = 16;

/// The switches of one level: `subtrees` groups of `width` each.
struct Row {
    std::size_t subtrees = 1;
    std::size_t width = 1;
    unsigned ports_down = 0;
    unsigned ports_up = 0;
    std::size_t first = 0;

    std::size_t size() const { return subtrees * width; }
    SwitchIndex at(std::size_t subtree, std::size_t place) const {
        return static_cast<SwitchIndex>(first + subtree * width + place);
    }
};

void require_level_count(std::size_t levels) {
    if (levels == 0 || levels > most_levels) {
        throw InputError("a tree has 1 to {} levels, not {}", most_levels, levels);
    }
}

void require_valid_levels(const FatTreeShape& shape) {
    require_level_count(shape.levels.size());
    for (const auto& [children, parents, parallel] : shape.levels) {
        const auto [least, most] = std::minmax({children, parents, parallel});
        if (least == 0 || most > number(last_port))
            throw InputError("children, parents and parallel cables must each be 1 to 254");
    }
    if (shape.levels.front().parents != 1 || shape.levels.front().parallel != 1)
        throw InputError("a host has one cable, so parents and parallel cables must begin with 1");
}

std::vector<Row> lay_out_rows(const FatTreeShape& shape) {
    // Products stop just past the limits, where they are refused, so they cannot overflow.
    const auto times = [](std::size_t one, std::size_t other) {
        return std::min<std::size_t>(one * other, number(first_multicast_lid));
    };
    std::vector<Row> rows(shape.levels.size());
    for (std::size_t level = 0; level < rows.size(); ++level) {
        const auto& [children, parents, parallel] = shape.levels[level];
        rows[level].ports_down = children * parallel;
        if (level == 0) continue;
        rows[level].width = times(rows[level - 1].width, parents);
        rows[level - 1].ports_up = parents * parallel;
        for (std::size_t lower = 0; lower < level; ++lower)
            rows[lower].subtrees = times(rows[lower].subtrees, children);
    }
    std::size_t switches = 0;
    for (Row& row : rows) {
        row.first = std::exchange(switches, switches + row.size());
        require_room_for(0, 0, row.ports_down + row.ports_up);
    }
    require_room_for(switches, rows[0].size() * rows[0].ports_down, 0);
    return rows;
}

void add_switches(Inventory& inventory, const Row& row, std::size_t level) {
    for (std::size_t place = 0; place < row.size(); ++place) {
        add_generated_switch(inventory, fmt::format("L{}-{:05}", level + 1, place),
                             row.ports_down + row.ports_up);
    }
}

void add_hosts(Inventory& inventory, const Row& leaves, Rate rate) {
    for (std::size_t host = 0; host < leaves.size() * leaves.ports_down; ++host)
        add_generated_host(inventory,
                           {leaves.at(host / leaves.ports_down, 0),
                            static_cast<Port>(host % leaves.ports_down + 1)},
                           rate);
}

void add_cables(Inventory& inventory, const Row& lower, const Row& upper, FatTreeShape::Level level,
                Rate rate) {
    for (std::size_t child = 0; child < lower.size(); ++child) {
        const std::size_t subtree = child / lower.width;
        const std::size_t place = child % lower.width;
        for (unsigned up = 0; up < lower.ports_up; ++up) {
            const SwitchIndex parent =
                upper.at(subtree / level.children, place * level.parents + up / level.parallel);
            const std::size_t down =
                subtree % level.children * level.parallel + up % level.parallel;
            inventory.cables.push_back(
                {{lower.at(subtree, place), static_cast<Port>(lower.ports_down + up + 1)},
                 {parent, static_cast<Port>(down + 1)},
                 rate});
        }
    }
}

}  // namespace

FatTreeShape kary_shape(unsigned arity, unsigned levels) {
    require_level_count(levels);
    FatTreeShape shape{std::vector<FatTreeShape::Level>(levels, {arity, arity})};
    shape.levels.front().parents = 1;
    return shape;
}

FatTreeShape mport_shape(unsigned ports, unsigned levels) {
    if (ports == 0 || ports % 2 != 0) {
        throw InputError("an m-port tree needs an even m, not {}", ports);
    }
    FatTreeShape shape = kary_shape(ports / 2, levels);
    shape.levels.back().children = ports;
    return shape;
}

Inventory generate_fat_tree(const FatTreeShape& shape, Rate rate) {
    require_valid_levels(shape);
    const std::vector<Row> rows = lay_out_rows(shape);
    Inventory inventory;
    for (std::size_t level = 0; level < rows.size(); ++level) {
        add_switches(inventory, rows[level], level);
        if (level > 0)
            add_cables(inventory, rows[level - 1], rows[level], shape.levels[level], rate);
    }
    add_hosts(inventory, rows.front(), rate);
    return inventory;
}

}  // namespace ibweave
