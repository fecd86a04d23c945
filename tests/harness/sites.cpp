// A compiler may evaluate the arguments of a call in any order, so no call here has two draws among
// its arguments. The items of a braced list are evaluated from left to right.

#include "harness/sites.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <bit>
#include <optional>
#include <random>

#include "support/errors.hpp"

namespace ibweave::testing {

namespace {

using SizeWords = std::vector<std::string>;
using SizeList = std::vector<unsigned>;

class SiteRandom {
public:
    explicit SiteRandom(std::uint64_t seed) : engine_(seed) {}

    /// Both included. `least` wins if they cross.
    unsigned between(unsigned least, unsigned most) {
        return least + static_cast<unsigned>(engine_() % (std::max(least, most) - least + 1));
    }

    bool one_in(unsigned cases) { return between(1, cases) == 1; }

    template <typename Item>
    Item among(std::initializer_list<Item> items) {
        return std::data(items)[engine_() % items.size()];
    }

private:
    std::mt19937_64 engine_;
};

std::string size_word(unsigned size) {
    return std::to_string(size);
}

std::string list_word(const SizeList& sizes) {
    return fmt::format("{}", fmt::join(sizes, ","));
}

/// The largest number, but at least 2, whose `power` is within `value`.
unsigned whole_root(unsigned value, unsigned power) {
    for (unsigned root = 2;; ++root) {
        unsigned next = 1;
        for (unsigned factor = 0; factor < power; ++factor) next *= root + 1;
        if (next > value) return root;
    }
}

/// Half of the time as many as lead down, and else tapered by up to four to one.
unsigned draw_uplinks(SiteRandom& random, unsigned downlinks) {
    return random.one_in(2) ? downlinks : random.between(std::max(2U, downlinks / 4), downlinks);
}

/// Enough that two levels hold `hosts` with spines of 40 ports or so.
unsigned draw_leaf_hosts(SiteRandom& random, unsigned hosts) {
    return random.between(std::max(2U, hosts / 40), std::min(24U, 2 * whole_root(hosts, 2)));
}

std::string draw_cabling(SiteRandom& random, unsigned uplinks) {
    if (random.one_in(3)) return "shifted";
    if (random.one_in(2)) return "random";
    return fmt::format("blocks-{}", random.among({1U, 2U, 3U, uplinks}));
}

/// CHILDREN, PARENTS and PARALLEL of a tree of about `hosts` hosts.
SizeWords draw_two_levels(SiteRandom& random, unsigned hosts) {
    const unsigned on_leaf = draw_leaf_hosts(random, hosts);
    const unsigned uplinks = draw_uplinks(random, on_leaf);
    const unsigned parallel = uplinks >= 6 ? random.among({1U, 1U, 2U, 3U}) : 1;
    return {list_word({on_leaf, std::max(2U, hosts / on_leaf)}), list_word({1, uplinks / parallel}),
            list_word({1, parallel})};
}

SizeWords draw_three_levels(SiteRandom& random, unsigned hosts) {
    const unsigned side = whole_root(hosts, 3);
    const unsigned on_leaf = random.between(side, 2 * side);
    const unsigned leaves = random.between(std::max(2U, side / 2), side + 1);
    const unsigned spines = draw_uplinks(random, on_leaf);
    const unsigned uplinks = draw_uplinks(random, leaves);
    const unsigned parallel = uplinks >= 4 ? random.between(1, 2) : 1;
    return {list_word({on_leaf, leaves, std::max(2U, hosts / on_leaf / leaves)}),
            list_word({1, spines, uplinks / parallel}), list_word({1, 1, parallel})};
}

SizeWords draw_director(SiteRandom& random, unsigned hosts) {
    const bool full_size = hosts >= 144 && random.one_in(2);
    const unsigned on_edge = full_size ? 18 : draw_leaf_hosts(random, hosts);
    const unsigned edges = std::max(2U, hosts / on_edge);
    const unsigned chassis = random.among({1U, 1U, 2U, 2U, 3U});
    const unsigned spines = full_size ? 9 : random.between(2, std::min(9U, on_edge));
    const unsigned parallel = full_size ? 2 : random.between(1, 2);
    const unsigned wanted = std::max(1U, draw_uplinks(random, on_edge) / chassis);
    const unsigned needed = (edges * wanted - 1) / (spines * parallel) + 1;
    const unsigned lines = full_size ? 18 : std::clamp(needed + random.between(0, 2), 2U, 36U);
    const unsigned uplinks = std::clamp(lines * spines * parallel / edges, 1U, wanted);
    return {size_word(edges),   size_word(uplinks),
            size_word(chassis), draw_cabling(random, uplinks),
            size_word(on_edge), list_word({lines, spines, parallel})};
}

SizeWords draw_sparse(SiteRandom& random, unsigned hosts) {
    const unsigned on_leaf = draw_leaf_hosts(random, hosts);
    const unsigned uplinks = draw_uplinks(random, on_leaf);
    return {size_word(std::max(3U, hosts / on_leaf)),
            size_word(random.between(uplinks + 1, 2 * uplinks)), size_word(uplinks),
            size_word(on_leaf), draw_cabling(random, 2)};
}

SizeWords draw_islands(SiteRandom& random, unsigned hosts) {
    const unsigned count = random.among({2U, 2U, 3U, 4U});
    SizeWords sizes{size_word(count), size_word(random.among({1U, 2U, 4U, 8U, 8U, 16U})),
                    random.among({"cores", "cores", "leaves"})};
    const auto draw_island = random.one_in(2) ? draw_two_levels : draw_three_levels;
    std::ranges::move(draw_island(random, hosts / count), std::back_inserter(sizes));
    return sizes;
}

SizeWords draw_rails(SiteRandom& random, unsigned hosts) {
    const unsigned rails = random.among({2U, 4U, 4U, 8U});
    const unsigned nodes =
        std::min(draw_leaf_hosts(random, hosts), std::max(2U, hosts / rails / 2));
    const unsigned pods = std::max(2U, hosts / rails / nodes);
    const unsigned uplinks = draw_uplinks(random, nodes);
    const unsigned parallel = uplinks >= 4 ? random.between(1, 2) : 1;
    const unsigned cores = random.one_in(2) ? draw_uplinks(random, std::min(pods, 8U)) : 0;
    return {size_word(pods),  size_word(nodes),   size_word(rails), size_word(uplinks / parallel),
            size_word(cores), size_word(parallel)};
}

SizeWords draw_storage(SiteRandom& random, unsigned hosts) {
    const unsigned top = random.between(2, 3);
    const unsigned leaves = random.between(1, 4);
    const unsigned most_on_leaf = std::clamp(hosts / 4 / leaves, 2U, 32U);
    SizeList storage_hosts;
    SizeList uplinks;
    SizeList levels;
    while (levels.size() < leaves) {
        storage_hosts.push_back(random.between(1, most_on_leaf));
        uplinks.push_back(random.one_in(5) ? 0 : random.between(2, most_on_leaf));
        levels.push_back(random.between(2, top));
    }
    const SizeWords tree = (top == 2 ? draw_two_levels : draw_three_levels)(random, hosts * 7 / 8);
    return {tree[0], tree[1], list_word(storage_hosts), list_word(uplinks), list_word(levels)};
}

SizeWords draw_ring(SiteRandom& random, unsigned hosts) {
    SizeList on_switch(random.between(2, 8));
    const auto size = static_cast<unsigned>(on_switch.size());
    for (unsigned& count : on_switch) count = random.between(1, std::min(30U, hosts / size));
    SizeList cables(size == 2 || random.one_in(2) ? 1 : size);
    for (unsigned& count : cables) count = random.between(1, 6);
    return {list_word(on_switch), list_word(cables)};
}

/// The hosts of each switch, and the dimensions of a hypercube that has about `hosts` in all.
std::pair<unsigned, unsigned> draw_cube(SiteRandom& random, unsigned hosts) {
    const unsigned on_switch = random.between(1, std::clamp(hosts / 8, 1U, 8U));
    const auto dimensions = static_cast<unsigned>(std::bit_width(hosts / on_switch)) - 1;
    return {on_switch, std::clamp(dimensions, 3U, 7U)};
}

SizeWords draw_hypercube(SiteRandom& random, unsigned hosts) {
    const auto [on_switch, dimensions] = draw_cube(random, hosts);
    return {size_word(dimensions), size_word(on_switch)};
}

SizeWords draw_enhanced_cube(SiteRandom& random, unsigned hosts) {
    const auto [on_switch, dimensions] = draw_cube(random, hosts);
    SizeList cables(dimensions, 1);
    for (unsigned axis = random.between(1, dimensions); axis-- > 0;)
        cables[axis] = random.between(2, 4);
    return {list_word(cables), size_word(on_switch)};
}

/// SIDES and HOSTS of a mesh or a HyperX.
SizeWords draw_sides(SiteRandom& random, unsigned hosts) {
    const unsigned on_switch = random.between(std::max(1U, hosts / 128), 8);
    SizeList sides(random.among({2U, 2U, 3U}));
    const unsigned side = whole_root(hosts / on_switch, static_cast<unsigned>(sides.size()));
    for (unsigned& each : sides) each = random.between(std::max(2U, side - 1), side + 2);
    return {list_word(sides), size_word(on_switch)};
}

SizeWords draw_dragonfly_plus(SiteRandom& random, unsigned hosts) {
    const unsigned spines = random.between(2, 6);
    const unsigned global_ports = random.between(1, 2);
    const unsigned in_group = std::max(2U, hosts / (spines * global_ports + 1));
    const unsigned leaves = random.between(2, whole_root(in_group, 2));
    return {size_word(leaves), size_word(spines), size_word(std::max(1U, in_group / leaves)),
            size_word(global_ports)};
}

/// Up to half of the switches without hosts, and at least one. Returns how many.
unsigned slow_down_spines(SiteRandom& random, Inventory& inventory) {
    std::vector<bool> is_slow(inventory.switches.size(), true);
    for (const Endpoint& host : inventory.endpoints) is_slow[host.attached_switch] = false;
    const auto spines = static_cast<unsigned>(std::count(is_slow.begin(), is_slow.end(), true));
    const unsigned count = random.between(1, spines / 2);
    for (unsigned at = 0, seen = 0; at < is_slow.size(); ++at)
        is_slow[at] = is_slow[at] && ++seen <= count;
    for (Cable& cable : inventory.cables) {
        if (is_slow[cable.one_end.owner] || is_slow[cable.other_end.owner])
            cable.rate.speed = Speed::Fdr;
    }
    return count;
}

struct SiteFamily {
    std::string_view name;
    const char* shape;
    SizeWords (*draw_sizes)(SiteRandom&, unsigned hosts);
    bool has_slow_spines = false;
};

constexpr std::array site_families{SiteFamily{"director", "director", draw_director},
                                   SiteFamily{"sparse spines", "sparse", draw_sparse},
                                   SiteFamily{"islands", "islands", draw_islands},
                                   SiteFamily{"rails", "rails", draw_rails},
                                   SiteFamily{"storage", "storage", draw_storage},
                                   SiteFamily{"ring", "ring", draw_ring},
                                   SiteFamily{"2-level tree", "fattree", draw_two_levels},
                                   SiteFamily{"3-level tree", "fattree", draw_three_levels}};

constexpr std::array further_families{
    SiteFamily{"hypercube", "hypercube", draw_hypercube},
    SiteFamily{"enhanced cube", "enhanced-cube", draw_enhanced_cube},
    SiteFamily{"mesh", "mesh", draw_sides},
    SiteFamily{"HyperX", "hyperx", draw_sides},
    SiteFamily{"dragonfly+", "dragonfly+", draw_dragonfly_plus},
    SiteFamily{"slower spines", "fattree", draw_two_levels, true}};

/// All but the dead cables and hosts, whose numbers depend on what the rest gives.
Recipe draw_recipe(SiteRandom& random, const SiteFamily& family, unsigned most_hosts) {
    constexpr unsigned fewest_hosts = 12;
    const unsigned limit = random.one_in(2) ? most_hosts : random.between(fewest_hosts, most_hosts);
    const unsigned hosts = random.between(fewest_hosts, limit);
    Recipe recipe{family.shape, family.draw_sizes(random, hosts)};
    recipe.half_filled = random.one_in(4);
    recipe.ports = random.one_in(3) ? random.among({36U, 40U, 64U}) : 0;
    recipe.damage.dead_switches = random.one_in(6) ? random.between(1, 2) : 0;
    recipe.damage.scramble = random.one_in(2);
    recipe.damage.seed = random.between(1, 9999);
    return recipe;
}

/// A third of the fabrics lose none, a third up to 5%, and a third up to 30%.
unsigned draw_dead_links(SiteRandom& random, const Inventory& inventory) {
    const auto cables = static_cast<unsigned>(inventory.cables.size());
    const auto spare = static_cast<unsigned>(cables + 1 - inventory.switches.size());
    const unsigned most = std::min(spare, cables * random.among({0U, 5U, 30U}) / 100);
    return most == 0 ? 0 : random.between(1, most);
}

/// Some sizes leave spines apart, and some fabrics cannot lose a switch.
std::optional<Inventory> generate_if_possible(const Recipe& recipe) try {
    return generate_fabric(recipe);
} catch (const InputError&) {
    return std::nullopt;
}

bool has_hosts_apart(const Inventory& inventory) {
    return std::ranges::adjacent_find(inventory.endpoints, std::not_equal_to{},
                                      &Endpoint::attached_switch) != inventory.endpoints.end();
}

}  // namespace

std::string command_for(const Recipe& recipe) {
    const Recipe usual;
    std::string words = fmt::format("{} {}", recipe.shape, fmt::join(recipe.sizes, " "));
    const auto add = [&](std::string_view option, const auto& value, const auto& otherwise) {
        if (value != otherwise) words += fmt::format(" {} {}", option, value);
    };
    if (recipe.half_filled) words += " --half-filled";
    add("--ports", recipe.ports, usual.ports);
    add("--dead-links", recipe.damage.dead_links, usual.damage.dead_links);
    add("--dead-switches", recipe.damage.dead_switches, usual.damage.dead_switches);
    add("--dead-hosts", recipe.damage.dead_hosts, usual.damage.dead_hosts);
    if (recipe.damage.scramble) words += " --scramble";
    add("--seed", recipe.damage.seed, usual.damage.seed);
    add("--rate", recipe.rate, usual.rate);
    return words;
}

namespace {

SiteFabric draw_site_of(const SiteFamily& family, std::uint64_t seed, unsigned most_hosts) {
    constexpr unsigned most_attempts = 1000;
    SiteRandom random(seed);
    for (unsigned attempt = 0; attempt < most_attempts; ++attempt) {
        Recipe recipe = draw_recipe(random, family, most_hosts);
        const std::optional<Inventory> cabled = generate_if_possible(recipe);
        if (!cabled || cabled->endpoints.size() > most_hosts) continue;
        recipe.damage.dead_links = draw_dead_links(random, *cabled);
        const auto hosts = static_cast<unsigned>(cabled->endpoints.size());
        recipe.damage.dead_hosts = random.one_in(4) ? random.between(0, hosts / 10) : 0;
        SiteFabric site{family.name, command_for(recipe), generate_fabric(recipe)};
        if (family.has_slow_spines) site.slow_spines = slow_down_spines(random, site.inventory);
        if (has_hosts_apart(site.inventory)) return site;
    }
    throw std::invalid_argument(
        fmt::format("no fabric of the family {} has at most {} hosts", family.name, most_hosts));
}

}  // namespace

SiteFabric draw_site(std::uint64_t seed, unsigned most_hosts) {
    return draw_site_of(site_families[seed % site_families.size()], seed, most_hosts);
}

SiteFabric draw_any_site(std::uint64_t seed, unsigned most_hosts) {
    const std::size_t index = seed % (site_families.size() + further_families.size());
    return draw_site_of(index < site_families.size()
                            ? site_families[index]
                            : further_families[index - site_families.size()],
                        seed, most_hosts);
}

}  // namespace ibweave::testing
