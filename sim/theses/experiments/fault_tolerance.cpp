// The fault-tolerant thesis's claims.

#include "theses/experiments/theses.hpp"

#include "support/sequences.hpp"
#include "theses/experiments/kary_runs.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace ibweave {

namespace {

constexpr const char* one_flit_in_a_cycle = "a host takes one flit in a cycle";

struct Rival {
    KaryScheme scheme;
    const char* name;
    const char* reading;
};

constexpr std::array kary_rivals{
    Rival{KaryScheme::RepeatedUnicast, "unicast", "repeated"},
    Rival{KaryScheme::SingleUnicast, "unicast", "as one packet"},
    Rival{KaryScheme::MlidTrees, "MLID", "as trees"},
    Rival{KaryScheme::MlidUnicast, "MLID", "as repeated unicast"},
    Rival{KaryScheme::Ranges, "HWm", "through any root"},
    Rival{KaryScheme::RangesThroughOneRoot, "HWm", "through one root"}};

enum class Parts : std::uint8_t {
    Cables,
    UpperSwitches,
    OneSubtree,  ///< The cables of the leaves that have their parents in common.
    Uplinks,
    Parents,
    Leaf,
    LeafAndSpare,
    Roots,
    AllSwitches,
};

constexpr std::array part_names{"cables at random",      "upper switches at random",
                                "cables in one subtree", "uplinks of one leaf",
                                "parents of one leaf",   "leaves",
                                "leaf and its spare",    "roots",
                                "switches, which is all"};

bool is_among(Parts parts, const KaryCase& which, const Link& link, SwitchIndex leaf) {
    const auto& places = which.tree->places;
    const MportTree::Place& place = places[link.owner];
    const bool is_switch = link.port == management_port;
    const bool rises = link.leads_to_switch() && places[link.peer_switch].height > place.height;
    const unsigned subtree = places[leaf].subtree / which.arity();
    switch (parts) {
        case Parts::Cables:
            return rises;
        case Parts::UpperSwitches:
            return is_switch && place.height > 0;
        case Parts::OneSubtree:
            return rises && place.height == 0 && place.subtree / which.arity() == subtree;
        case Parts::Uplinks:
            return rises && link.owner == leaf;
        case Parts::Parents:
            return is_switch && place.height == 1 && place.subtree == subtree;
        case Parts::Roots:
            return is_switch && place.height == 2;
        default:
            return is_switch && (parts == Parts::AllSwitches || link.owner == leaf);
    }
}

KaryCase with_faults(KaryCase which, Parts parts, std::size_t count, std::uint64_t seed) {
    std::mt19937_64 random(seed);
    const std::vector<EndpointIndex>& hosts = which.tree->hosts;
    const SwitchIndex leaf =
        which.fabric->endpoints()[hosts[random() % hosts.size()]].attached_switch;
    for (const Link& link : which.fabric->links()) {
        if (is_among(parts, which, link, leaf)) which.failures.push_back({{link.owner, link.port}});
    }
    if (parts == Parts::LeafAndSpare)
        which.failures.push_back(
            {{which.fabric_with_spares->links_of(leaf).back().peer_switch, management_port}});
    shuffle_repeatably(which.failures, random);
    which.failures.resize(count);
    return which;
}

std::string name_of(Parts parts, std::size_t count) {
    return fmt::format("dead {}: {}", part_names[number(parts)], count);
}

/// The least of several sets of faults.
Design::Measure share_delivered(const KaryCase& which, Parts parts, std::size_t count,
                                std::uint64_t sets) {
    return [=](std::uint64_t seed) {
        double least = 1;
        for (std::uint64_t set = seed * sets; set < (seed + 1) * sets; ++set) {
            const RunResult run = run_on_kary_tree(with_faults(which, parts, count, set), set);
            least = std::min(least, static_cast<double>(run.flits_delivered) /
                                        static_cast<double>(run.flits_due));
        }
        return Sample{least, 1};
    };
}

auto measures_of(const KaryCase& which) {
    return remembered([=](std::uint64_t seed) { return run_on_kary_tree(which, seed).measures; });
}

KaryCase under(KaryScheme scheme, KaryCase which) {
    which.scheme = scheme;
    return which;
}

/// The scheme with one root left, beside healthy trees.
void add_crippled_control(Design& design, const KaryCase& which, Expectation expected,
                          double Measures::*figure, bool is_scheme_on_top) {
    design.add(
        {"random traffic, the scheme with one root left, beside MLID", expected,
         Role::FailingControl},
        [=](std::uint64_t seed) {
            const std::size_t roots = which.tree->roots.size();
            const double ratio =
                run_on_kary_tree(with_faults(which, Parts::Roots, roots - 1, seed), seed).measures.*
                    figure /
                run_on_kary_tree(under(KaryScheme::MlidTrees, which), seed).measures.*figure;
            return Sample{is_scheme_on_top ? ratio : 1 / ratio};
        });
}

}  // namespace

Design tolerant_delivery(Size size) {
    Design design{"The share of a saturated run's flits that arrive, at worst", "all flits"};
    KaryCase bare(size);
    bare.received = 2;
    bare.window /= 8;
    KaryCase spared = bare;
    spared.has_spares = true;
    const std::size_t k = bare.arity();
    const auto add = [&](const KaryCase& which, Parts parts, std::size_t count, Role role) {
        design.add({(which.has_spares ? "with spares, " : "") + name_of(parts, count), always_one,
                    role, parts > Parts::UpperSwitches && parts != Parts::Uplinks},
                   share_delivered(which, parts, count, size == Size::Full ? 4 : 1));
    };
    for (const std::size_t count : {k - 1, k}) {
        for (const Parts parts : {Parts::Cables, Parts::UpperSwitches, Parts::OneSubtree,
                                  Parts::Uplinks, Parts::Parents})
            add(bare, parts, count, Role::Test);
    }
    add(spared, Parts::Uplinks, k, Role::Test);
    add(spared, Parts::Leaf, 1, Role::Test);
    add(spared, Parts::LeafAndSpare, 2, Role::Test);
    add(spared, Parts::AllSwitches, bare.fabric->switch_count(), Role::Aside);
    add(bare, Parts::Leaf, 1, Role::FailingControl);
    bare.buffer_flits = 4;
    bare.window *= 4;
    design.add({"no fault, 4-flit buffers, no interleaving", always_one, Role::FailingControl},
               share_delivered(under(KaryScheme::MlidTrees, bare), Parts::Cables, 0, 1));
    return design;
}

Design tolerant_throughput(Size size) {
    Design design{"The rival's throughput over the scheme's, under saturated adjacent traffic",
                  one_flit_in_a_cycle};
    KaryCase which(size);
    which.received = 1.5;
    which.drains = false;
    const KaryCase random = which;
    which.pattern = "adjacent";
    for (const auto& [receivers, buffer] : {std::pair(4U, 16U), {16U, 16U}, {16U, 4U}}) {
        which.receivers = receivers;
        which.buffer_flits = buffer;
        const auto own = measures_of(which);
        for (const Rival& rival : kary_rivals) {
            const std::string question =
                fmt::format("{} receivers, {}-flit buffers, {}", receivers, buffer, rival.name);
            design.add(
                {question + " " + rival.reading, below_one, Role::Test, buffer == 4, question},
                [own, theirs = measures_of(under(rival.scheme, which))](std::uint64_t seed) {
                    const double carried = theirs(seed).throughput;
                    return Sample{carried / own(seed).throughput, carried};
                });
        }
    }
    add_crippled_control(design, random, below_one, &Measures::throughput, false);
    return design;
}

Design tolerant_latency(Size size) {
    Design design{"The scheme's mean latency over the rival's, under random traffic",
                  "a packet's time through an empty tree"};
    constexpr double empty_tree = 26;
    KaryCase which(size);
    which.received = 0.25;
    for (const unsigned receivers : {4U, 16U}) {
        which.receivers = receivers;
        const auto own = measures_of(which);
        for (const Rival& rival : kary_rivals) {
            const std::string question = fmt::format("{} receivers, {}", receivers, rival.name);
            const bool is_slower = rival.scheme <= KaryScheme::SingleUnicast;
            design.add({question + " " + rival.reading, is_slower ? above(1) : below_one,
                        Role::Test, false, question},
                       [=, theirs = measures_of(under(rival.scheme, which))](std::uint64_t seed) {
                           const double latency = theirs(seed).latency_mean;
                           return Sample{
                               own(seed).latency_mean / latency,
                               is_slower ? std::nullopt : std::optional(empty_tree / latency)};
                       });
        }
    }
    which.receivers = 4;
    add_crippled_control(design, which, below_one, &Measures::latency_mean, true);
    which.received = 0.1;
    for (const double load : {0.2, 0.4}) {
        which.unicast_load = load;
        design.add(
            {fmt::format("multicast-first beside first come, among unicasts at load {}", load),
             below_one, Role::Aside, true},
            [which](std::uint64_t seed) {
                KaryCase fair = which;
                fair.multicast_first = 0;
                return Sample{run_on_kary_tree(which, seed).measures.latency_of_multicasts /
                              run_on_kary_tree(fair, seed).measures.latency_of_multicasts};
            });
    }
    return design;
}

/// "Graceful" is taken to mean that half the throughput is left with any k - 1 faults.
Design tolerant_degradation(Size size) {
    Design design{"Throughput with faults over that without, under saturated random traffic",
                  one_flit_in_a_cycle};
    KaryCase whole(size);
    whole.drains = false;
    const auto add = [&](const auto& healthy, Parts parts, std::size_t count, Role role) {
        design.add({fmt::format("{} receivers, {}", whole.receivers, name_of(parts, count)),
                    {Expectation::Kind::Always, 0.5},
                    role,
                    parts > Parts::UpperSwitches || whole.receivers != 8},
                   [=](std::uint64_t seed) {
                       const RunResult run =
                           run_on_kary_tree(with_faults(whole, parts, count, seed), seed);
                       return Sample{run.measures.throughput / healthy(seed).throughput,
                                     1 / healthy(seed).throughput};
                   });
    };
    for (const unsigned receivers : {32U, 8U}) {
        whole.receivers = receivers;
        const auto healthy = measures_of(whole);
        for (const Parts parts :
             {Parts::Cables, Parts::UpperSwitches, Parts::Uplinks, Parts::Parents}) {
            for (const unsigned count : {1U, whole.arity() - 1})
                add(healthy, parts, count, Role::Test);
        }
        if (receivers == 8)
            add(healthy, Parts::Roots, whole.tree->roots.size() - 1, Role::FailingControl);
    }
    return design;
}

}  // namespace ibweave
