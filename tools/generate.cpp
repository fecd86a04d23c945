#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <iostream>

#include "commands.hpp"
#include "formats/ibnetdiscover.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"
#include "topology/fat_tree.hpp"
#include "topology/graphs.hpp"

namespace ibweave {

namespace {

/// The words after the shape's name.
class Sizes {
public:
    Sizes(const GenerateOptions& options, Rate link_rate)
        : rate(link_rate), seed(options.wear.seed), words_(options.sizes) {}

    unsigned operator[](std::size_t index) const { return parse(words_[index], number(last_port)); }
    unsigned switches(std::size_t index) const { return parse(words_[index], most_switches); }

    std::vector<unsigned> list(std::size_t index, unsigned largest = most_switches) const {
        const std::string_view text = words_[index];
        std::vector<unsigned> sizes;
        for (std::size_t start = 0; start <= text.size();) {
            const std::size_t end = std::min(text.find(',', start), text.size());
            sizes.push_back(parse(text.substr(start, end - start), largest));
            start = end + 1;
        }
        return sizes;
    }

    std::size_t count() const { return words_.size(); }

    /// With as many hosts on each switch as word `hosts` says, or else one.
    Inventory network(const Graph& graph, std::size_t hosts) const {
        return build_network(graph, hosts < count() ? (*this)[hosts] : 1, rate);
    }

    Rate rate;
    std::uint64_t seed;

private:
    static unsigned parse(std::string_view text, unsigned largest) {
        return static_cast<unsigned>(parse_count(text, "a size", 1, largest));
    }

    const std::vector<std::string>& words_;
};

Inventory general_tree(const Sizes& sizes) {
    const std::vector<unsigned> children = sizes.list(0, number(last_port));
    const std::vector<unsigned> parents = sizes.list(1, number(last_port));
    const std::vector<unsigned> parallel = sizes.count() == 3
                                               ? sizes.list(2, number(last_port))
                                               : std::vector<unsigned>(children.size(), 1);
    if (parents.size() != children.size() || parallel.size() != children.size())
        throw InputError("each list needs one number for each level");
    FatTreeShape shape;
    for (std::size_t level = 0; level < children.size(); ++level)
        shape.levels.push_back({children[level], parents[level], parallel[level]});
    return generate_fat_tree(shape, sizes.rate);
}

struct Shape {
    std::string_view name;
    std::string_view usage;  ///< A word for each size; those in brackets may be left out.
    Inventory (*build)(const Sizes&);
};

constexpr std::array shapes{
    Shape{"mport", "M N",
          [](const Sizes& sizes) {
              return generate_fat_tree(mport_shape(sizes[0], sizes[1]), sizes.rate);
          }},
    Shape{"kary", "K N",
          [](const Sizes& sizes) {
              return generate_fat_tree(kary_shape(sizes[0], sizes[1]), sizes.rate);
          }},
    Shape{"fattree", "CHILDREN PARENTS [PARALLEL]", general_tree},
    Shape{"pgft", "CHILDREN PARENTS [PARALLEL]", general_tree},
    Shape{"torus", "SIDES [HOSTS]",
          [](const Sizes& sizes) { return sizes.network(grid_graph(sizes.list(0), true), 1); }},
    Shape{"mesh", "SIDES [HOSTS]",
          [](const Sizes& sizes) { return sizes.network(grid_graph(sizes.list(0), false), 1); }},
    Shape{"hypercube", "DIMENSIONS [HOSTS]",
          [](const Sizes& sizes) { return sizes.network(hypercube_graph(sizes[0]), 1); }},
    Shape{"supercube", "SWITCHES [HOSTS]",
          [](const Sizes& sizes) { return sizes.network(supercube(sizes.switches(0)), 1); }},
    Shape{"flexible", "SWITCHES [HOSTS]",
          [](const Sizes& sizes) {
              return sizes.network(random_flexible_hypercube(sizes.switches(0), sizes.seed), 1);
          }},
    Shape{"ieh", "SWITCHES [HOSTS]",
          [](const Sizes& sizes) {
              return sizes.network(extensible_hypercube(sizes.switches(0)), 1);
          }},
    Shape{"dragonfly", "GROUP-SIZE HOSTS GLOBAL-PORTS",
          [](const Sizes& sizes) { return sizes.network(dragonfly_graph(sizes[0], sizes[2]), 1); }},
    Shape{"dragonfly+", "LEAVES SPINES HOSTS GLOBAL-PORTS",
          [](const Sizes& sizes) {
              return sizes.network(dragonfly_plus_graph(sizes[0], sizes[1], sizes[3]), 2);
          }},
    Shape{"hyperx", "SIDES [HOSTS]",
          [](const Sizes& sizes) { return sizes.network(hyperx_graph(sizes.list(0)), 1); }},
    Shape{"random", "SWITCHES DEGREE [HOSTS]", [](const Sizes& sizes) {
              return sizes.network(random_regular_graph(sizes.switches(0), sizes[1], sizes.seed),
                                   2);
          }}};

}  // namespace

std::string list_shapes() {
    std::string list;
    for (const Shape& shape : shapes) list += fmt::format("\n  {} {}", shape.name, shape.usage);
    return list;
}

ExitCode generate(const GenerateOptions& options) {
    const Rate rate = parse_rate(options.rate);
    if (!rate.known())
        throw InputError(quote(options.rate) + " is not a rate such as 4xEDR or 2xNDR");
    const auto* shape = std::ranges::find(shapes, options.shape, &Shape::name);
    if (shape == shapes.end())
        throw InputError(fmt::format("there is no shape {}; choose from{}", quote(options.shape),
                                     list_shapes()));
    const auto most = std::ranges::count(shape->usage, ' ') + 1;
    if (std::ssize(options.sizes) > most ||
        std::ssize(options.sizes) < most - std::ranges::count(shape->usage, '['))
        throw InputError(fmt::format("{} takes {}", shape->name, shape->usage));
    write_ibnetdiscover(std::cout,
                        Fabric(wear_down(shape->build(Sizes(options, rate)), options.wear)));
    return ExitCode::Sound;
}

}  // namespace ibweave
