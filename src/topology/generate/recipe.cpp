#include "topology/generate/recipe.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "fabric/fabric.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"
#include "topology/generate/fat_tree.hpp"
#include "topology/generate/graphs.hpp"
#include "topology/generate/site_shapes.hpp"

namespace ibweave {

namespace {

/// The words after the shape's name.
class Sizes {
public:
    Sizes(const Recipe& recipe, Rate link_rate)
        : rate(link_rate), seed(recipe.damage.seed), words_(recipe.sizes) {}

    unsigned operator[](std::size_t index) const { return parse(words_[index], number(last_port)); }
    unsigned switches(std::size_t index) const { return parse(words_[index], most_switches); }
    std::string_view word(std::size_t index) const { return words_[index]; }

    /// For a number of ports that may be left out.
    unsigned given_or(std::size_t index, unsigned otherwise, unsigned least = 1) const {
        return index < count() ? parse(words_[index], number(last_port), least) : otherwise;
    }

    std::vector<unsigned> port_list(std::size_t index, unsigned least = 1) const {
        return list(index, number(last_port), least);
    }

    std::vector<unsigned> list(std::size_t index, unsigned largest = most_switches,
                               unsigned least = 1) const {
        const std::string_view text = words_[index];
        std::vector<unsigned> sizes;
        for (std::size_t start = 0; start <= text.size();) {
            const std::size_t end = std::min(text.find(',', start), text.size());
            sizes.push_back(parse(text.substr(start, end - start), largest, least));
            start = end + 1;
        }
        return sizes;
    }

    std::size_t count() const { return words_.size(); }

    /// With as many hosts on each switch as word `hosts` says, or else one.
    Inventory network(const Graph& graph, std::size_t hosts) const {
        return build_network(graph, given_or(hosts, 1), rate);
    }

    Rate rate;
    std::uint64_t seed;

private:
    static unsigned parse(std::string_view text, unsigned largest, unsigned least = 1) {
        return static_cast<unsigned>(parse_count(text, "a size", least, largest));
    }

    const std::vector<std::string>& words_;
};

/// From the lists CHILDREN, PARENTS and, if given, PARALLEL, which begin at word `first`.
FatTreeShape read_tree_shape(const Sizes& sizes, std::size_t first, bool has_parallel) {
    const std::vector<unsigned> children = sizes.port_list(first);
    const std::vector<unsigned> parents = sizes.port_list(first + 1);
    const std::vector<unsigned> parallel =
        has_parallel ? sizes.port_list(first + 2) : std::vector<unsigned>(children.size(), 1);
    if (parents.size() != children.size() || parallel.size() != children.size())
        throw InputError("each list needs one number for each level");
    FatTreeShape shape;
    for (std::size_t level = 0; level < children.size(); ++level)
        shape.levels.push_back({children[level], parents[level], parallel[level]});
    return shape;
}

UplinkPattern read_uplink_pattern(const Sizes& sizes, std::size_t index) {
    constexpr std::string_view blocks = "blocks-";
    const std::string_view word = sizes.word(index);
    if (word == "shifted") return {.kind = UplinkPattern::Kind::Shifted};
    if (word == "random") return {.kind = UplinkPattern::Kind::Random, .seed = sizes.seed};
    if (!word.starts_with(blocks))
        throw InputError("the cabling must be shifted, random or blocks-N, not " + quote(word));
    return {.block = static_cast<unsigned>(
                parse_count(word.substr(blocks.size()), "a block", 1, number(last_port)))};
}

Chassis read_chassis(const Sizes& sizes, std::size_t index) {
    const std::vector<unsigned> boards = sizes.port_list(index);
    if (boards.size() != 3)
        throw InputError("a chassis is LINE-BOARDS,SPINE-BOARDS,PARALLEL, such as 18,9,2");
    return {boards[0], boards[1], boards[2]};
}

Inventory tree_from(const Sizes& sizes) {
    return generate_fat_tree(read_tree_shape(sizes, 0, sizes.count() == 3), sizes.rate);
}

Inventory directors_from(const Sizes& sizes) {
    DirectorShape shape{sizes.switches(0), sizes[1], sizes[2], read_uplink_pattern(sizes, 3)};
    shape.hosts = sizes.given_or(4, shape.hosts);
    if (sizes.count() == 6) shape.chassis = read_chassis(sizes, 5);
    return generate_directors(shape, sizes.rate);
}

Inventory sparse_spines_from(const Sizes& sizes) {
    SparseShape shape{sizes.switches(0), sizes[1], sizes[2], sizes[3]};
    if (sizes.count() == 5) shape.pattern = read_uplink_pattern(sizes, 4);
    return generate_sparse_spines(shape, sizes.rate);
}

Inventory islands_from(const Sizes& sizes) {
    const std::string_view joined_at = sizes.word(2);
    if (joined_at != "cores" && joined_at != "leaves")
        throw InputError("islands are joined at cores or leaves, not " + quote(joined_at));
    return generate_islands(
        {sizes[0], sizes[1], joined_at == "leaves", read_tree_shape(sizes, 3, sizes.count() == 6)},
        sizes.rate);
}

Inventory rail_pods_from(const Sizes& sizes) {
    return generate_rail_pods(
        {sizes[0], sizes[1], sizes[2], sizes[3], sizes.given_or(4, 0, 0), sizes.given_or(5, 1)},
        sizes.rate);
}

Inventory storage_tree_from(const Sizes& sizes) {
    const std::vector<unsigned> hosts = sizes.port_list(2);
    const std::vector<unsigned> uplinks = sizes.port_list(3, 0);
    const std::vector<unsigned> levels =
        sizes.count() == 5 ? sizes.port_list(4) : std::vector(hosts.size(), StorageLeaf().level);
    if (uplinks.size() != hosts.size() || levels.size() != hosts.size())
        throw InputError("HOSTS, UPLINKS and LEVELS each need one number for each storage leaf");
    std::vector<StorageLeaf> storage;
    for (std::size_t leaf = 0; leaf < hosts.size(); ++leaf)
        storage.push_back({hosts[leaf], uplinks[leaf], levels[leaf]});
    return generate_storage_tree(read_tree_shape(sizes, 0, false), storage, sizes.rate);
}

Inventory ring_from(const Sizes& sizes) {
    const std::vector<unsigned> hosts = sizes.port_list(0, 0);
    return generate_switch_ring(hosts, sizes.port_list(1), sizes.rate);
}

Inventory pair_from(const Sizes& sizes) {
    return generate_switch_ring({sizes.given_or(0, 0, 0), sizes.given_or(1, 0, 0)}, {sizes[2]},
                                sizes.rate);
}

struct NamedShape {
    std::string_view name;
    std::string_view usage;  ///< A word for each size; those in brackets may be left out.
    Inventory (*build)(const Sizes&);
};

constexpr std::array named_shapes{
    NamedShape{"mport", "M N",
               [](const Sizes& sizes) {
                   return generate_fat_tree(mport_shape(sizes[0], sizes[1]), sizes.rate);
               }},
    NamedShape{"kary", "K N",
               [](const Sizes& sizes) {
                   return generate_fat_tree(kary_shape(sizes[0], sizes[1]), sizes.rate);
               }},
    NamedShape{"fattree", "CHILDREN PARENTS [PARALLEL]", tree_from},
    NamedShape{"pgft", "CHILDREN PARENTS [PARALLEL]", tree_from},
    NamedShape{"director", "EDGES UPLINKS CHASSIS CABLING [HOSTS] [BOARDS]", directors_from},
    NamedShape{"sparse", "LEAVES SPINES UPLINKS HOSTS [CABLING]", sparse_spines_from},
    NamedShape{"islands", "COUNT CABLES cores|leaves CHILDREN PARENTS [PARALLEL]", islands_from},
    NamedShape{"rails", "PODS NODES RAILS SPINES [CORES] [PARALLEL]", rail_pods_from},
    NamedShape{"storage", "CHILDREN PARENTS HOSTS UPLINKS [LEVELS]", storage_tree_from},
    NamedShape{"ring", "HOSTS CABLES", ring_from},
    NamedShape{"pair", "HOSTS HOSTS CABLES", pair_from},
    NamedShape{
        "torus", "SIDES [HOSTS]",
        [](const Sizes& sizes) { return sizes.network(grid_graph(sizes.list(0), true), 1); }},
    NamedShape{
        "mesh", "SIDES [HOSTS]",
        [](const Sizes& sizes) { return sizes.network(grid_graph(sizes.list(0), false), 1); }},
    NamedShape{"hypercube", "DIMENSIONS [HOSTS]",
               [](const Sizes& sizes) { return sizes.network(hypercube_graph(sizes[0]), 1); }},
    NamedShape{"enhanced-cube", "CABLES [HOSTS]",
               [](const Sizes& sizes) {
                   return sizes.network(enhanced_hypercube(sizes.port_list(0)), 1);
               }},
    NamedShape{"supercube", "SWITCHES [HOSTS]",
               [](const Sizes& sizes) { return sizes.network(supercube(sizes.switches(0)), 1); }},
    NamedShape{"flexible", "SWITCHES [HOSTS]",
               [](const Sizes& sizes) {
                   return sizes.network(random_flexible_hypercube(sizes.switches(0), sizes.seed),
                                        1);
               }},
    NamedShape{"ieh", "SWITCHES [HOSTS]",
               [](const Sizes& sizes) {
                   return sizes.network(extensible_hypercube(sizes.switches(0)), 1);
               }},
    NamedShape{
        "dragonfly", "GROUP-SIZE HOSTS GLOBAL-PORTS",
        [](const Sizes& sizes) { return sizes.network(dragonfly_graph(sizes[0], sizes[2]), 1); }},
    NamedShape{"dragonfly+", "LEAVES SPINES HOSTS GLOBAL-PORTS",
               [](const Sizes& sizes) {
                   return sizes.network(dragonfly_plus_graph(sizes[0], sizes[1], sizes[3]), 2);
               }},
    NamedShape{"hyperx", "SIDES [HOSTS]",
               [](const Sizes& sizes) { return sizes.network(hyperx_graph(sizes.list(0)), 1); }},
    NamedShape{"random", "SWITCHES DEGREE [HOSTS]", [](const Sizes& sizes) {
                   return sizes.network(
                       random_regular_graph(sizes.switches(0), sizes[1], sizes.seed), 2);
               }}};

const NamedShape& shape_for(const Recipe& recipe) {
    const auto* shape = std::ranges::find(named_shapes, recipe.shape, &NamedShape::name);
    if (shape == named_shapes.end())
        throw InputError("there is no shape {}; choose from{}", quote(recipe.shape), list_shapes());
    const auto most = std::ranges::count(shape->usage, ' ') + 1;
    if (std::ssize(recipe.sizes) > most ||
        std::ssize(recipe.sizes) < most - std::ranges::count(shape->usage, '['))
        throw InputError("{} takes {}", shape->name, shape->usage);
    return *shape;
}

}  // namespace

std::string list_shapes() {
    std::string list;
    for (const NamedShape& shape : named_shapes)
        list += fmt::format("\n  {} {}", shape.name, shape.usage);
    return list;
}

Inventory generate_fabric(const Recipe& recipe) {
    const Rate rate = parse_rate(recipe.rate);
    if (!rate.known())
        throw InputError(quote(recipe.rate) + " is not a rate such as 4xEDR or 2xNDR");
    Inventory inventory = shape_for(recipe).build(Sizes(recipe, rate));
    // Not the seed itself, or a random shape and its racks would be drawn from the same numbers.
    if (recipe.half_filled) half_fill_racks(inventory, ~recipe.damage.seed);
    add_empty_ports(inventory, recipe.ports);
    return degrade(std::move(inventory), recipe.damage);
}

}  // namespace ibweave
