// Numbers the subtrees and the planes of a tree whose levels are known.
//
// Idea. Switches of one height are in the same subtree if they are joined from below, and in the
// same plane if they are joined from above. Planes are numbered from the leaves up, and subtrees
// from the roots down, each as a digit after the number of the one that it branches from. Faults
// can break a branch into pieces, which are joined again if the digits would not suffice.
//
// Branches go in name order, which missing hosts and cables do not change. Where one is missing as
// a whole, the empty port on a neighbour tells its digit, if ports follow the same order.
//
// Invariant. No two switches of a height get the same label, and every cable fits the labels.
//
// Cost. A few passes over the cables for each level.

#include "topology/recognise/tree_labels.hpp"

#include <algorithm>
#include <map>

#include "support/sequences.hpp"

namespace ibweave {

namespace {

/// The switches of one height in a subtree, by their planes, or those in a plane, by their
/// subtrees.
using Branch = std::map<unsigned, SwitchIndex>;

/// Ways of joining pieces that are tried, since a wrong join shows only on a later level.
constexpr unsigned most_ways_to_join = 24;

/// Joins the last pieces to the nearest earlier ones that they fit, while there are more than
/// `room`. False if too many are left.
bool join_pieces(std::vector<Branch>& pieces, unsigned room) {
    for (std::size_t next = pieces.size(); next-- > 0 && pieces.size() > room;) {
        const auto piece = pieces.begin() + static_cast<std::ptrdiff_t>(next);
        const auto home =
            std::find_if(std::reverse_iterator(piece), pieces.rend(), [&](const Branch& other) {
                return std::ranges::none_of(
                    *piece, [&](const auto& own) { return other.contains(own.first); });
            });
        if (home == pieces.rend()) continue;
        home->merge(*piece);
        pieces.erase(piece);
    }
    return pieces.size() <= room;
}

/// By their switches in the one crossing that most of them have, and of those the `preferred`.
void sort_by_name(std::vector<Branch>& branches, unsigned preferred) {
    std::map<unsigned, unsigned> counts;
    for (const Branch& branch : branches) {
        for (const auto& [crossing, at] : branch) ++counts[crossing];
    }
    const unsigned best = std::ranges::max_element(counts, {}, [&](const auto& counted) {
                              return std::pair(counted.second, counted.first == preferred);
                          })->first;
    std::ranges::sort(branches, {}, [&](const Branch& branch) {
        return branch.contains(best) ? std::pair(0, branch.at(best))
                                     : std::pair(1, branch.begin()->second);
    });
}

class Labeller {
public:
    Labeller(const Fabric& fabric, const SwitchGraph& graph, TreeShape shape,
             const Heights& heights)
        : fabric_(fabric),
          graph_(graph),
          shape_(shape),
          heights_(heights),
          lean_(shape.levels, std::vector<int>(number(no_port))),
          subtrees_(heights.size()),
          planes_(heights.size()) {
        for (const Link& link : fabric.links()) {
            lean_[heights[link.owner]][number(link.port)] +=
                (leads(link, Way::Up) ? 1 : 0) - (leads(link, Way::Down) ? 1 : 0);
        }
    }

    std::optional<MportTree> run() {
        for (attempt_ = 0; attempt_ < most_ways_to_join; ++attempt_) {
            if (number_all_levels()) return tree();
            if (!has_joined_) break;
        }
        return std::nullopt;
    }

private:
    enum class Way : std::uint8_t { Up, Down };

    bool number_all_levels() {
        const auto first_leaf = std::ranges::find(heights_, 0U) - heights_.begin();
        for (unsigned height = 1; height < shape_.levels; ++height) {
            const std::vector below = pieces_between(graph_, heights_, 0, height);
            if (!number_level(Way::Up, height, below, below[first_leaf])) return false;
        }
        for (unsigned height = shape_.levels - 1; height-- > 0;) {
            if (!number_level(Way::Down, height, planes_, 0)) return false;
        }
        return true;
    }

    /// At first the pieces with the fewest switches, on all their levels, go together.
    bool make_room(std::vector<Branch>& pieces, unsigned room,
                   std::span<const SwitchIndex> piece_of) {
        if (pieces.size() <= room) return true;
        std::vector<unsigned> sizes(piece_of.size());
        for (const SwitchIndex leader : piece_of) ++sizes[leader];
        std::ranges::stable_sort(pieces, std::greater{}, [&](const Branch& piece) {
            return sizes[piece_of[piece.begin()->second]];
        });
        if (attempt_ > 0) shuffle_repeatably(pieces, random_);
        const std::size_t before = pieces.size();
        const bool fits = join_pieces(pieces, room);
        has_joined_ = has_joined_ || pieces.size() < before;
        return fits;
    }

    bool leads(const Link& link, Way way) const {
        if (!link.leads_to_switch()) return way == Way::Down && fabric_.leads_to_host(link);
        return way == Way::Up ? heights_[link.peer_switch] > heights_[link.owner]
                              : heights_[link.peer_switch] < heights_[link.owner];
    }

    unsigned room(unsigned height, Way way) const {
        return way == Way::Up ? shape_.parents(height) : shape_.children(height);
    }

    /// In order: those that lead that way, and for the missing ones, the empty ports that do so on
    /// most switches of the same height.
    std::vector<Port> likely_ports(SwitchIndex at, Way way) const {
        std::vector<Port> ports;
        for (const Link& link : fabric_.links_of(at)) {
            if (leads(link, way) || !link.is_cabled()) ports.push_back(link.port);
        }
        std::ranges::stable_sort(ports, {}, [&](Port port) {
            const int lean = lean_[heights_[at]][number(port)];
            return std::pair(!fabric_.link_at(at, port).is_cabled(), way == Way::Up ? -lean : lean);
        });
        ports.resize(room(heights_[at], way), no_port);
        std::ranges::sort(ports);
        return ports;
    }

    /// The switches from which `way` leads to the branch.
    std::vector<SwitchIndex> stems_of(const Branch& branch, Way way) const {
        std::vector<SwitchIndex> stems;
        for (const auto& [crossing, at] : branch) {
            for (const Bundle& bundle : graph_.neighbours(at)) {
                if ((heights_[bundle.peer] < heights_[at]) == (way == Way::Up))
                    stems.push_back(bundle.peer);
            }
        }
        return stems;
    }

    /// The ranks of the ports by which the stem leads to the branches, as far as it does.
    std::vector<unsigned> ranks_on(SwitchIndex stem, std::span<const Branch> branches,
                                   Way way) const {
        const std::vector<Port> ports = likely_ports(stem, way);
        std::vector<unsigned> ranks;
        for (const Branch& branch : branches) {
            for (const auto& [crossing, at] : branch) {
                for (const LinkIndex link : graph_.links_between(stem, at))
                    ranks.push_back(static_cast<unsigned>(
                        std::ranges::find(ports, fabric_.links()[link].port) - ports.begin()));
            }
        }
        return ranks;
    }

    std::vector<unsigned> digits_of(std::span<const Branch> branches, Way way) const {
        for (const SwitchIndex stem : stems_of(branches.front(), way)) {
            std::vector<unsigned> ranks = ranks_on(stem, branches, way);
            if (ranks.size() != branches.size()) continue;
            if (std::ranges::is_sorted(ranks)) return ranks;
            break;
        }
        return indices(branches.size());
    }

    /// The planes of a height on the way up, and its subtrees on the way down.
    bool number_level(Way way, unsigned height, std::span<const unsigned> crossings,
                      unsigned preferred) {
        const bool is_up = way == Way::Up;
        std::vector<unsigned>& labels = is_up ? planes_ : subtrees_;
        const unsigned digits = room(is_up ? height - 1 : height + 1, way);
        const std::vector piece_of =
            pieces_between(graph_, heights_, is_up ? height : 0, is_up ? shape_.levels : height);
        std::map<SwitchIndex, Branch> pieces;
        for (SwitchIndex at = 0; at < heights_.size(); ++at) {
            if (heights_[at] == height) pieces[piece_of[at]][crossings[at]] = at;
        }
        std::map<unsigned, std::vector<Branch>> by_stem;
        for (auto& [leader, piece] : pieces) {
            const std::vector<SwitchIndex> stems = stems_of(piece, way);
            by_stem[stems.empty() ? 0 : labels[stems.front()]].push_back(std::move(piece));
        }
        for (auto& [stem, branches] : by_stem) {
            if (!make_room(branches, digits, piece_of)) return false;
            sort_by_name(branches, preferred);
            const std::vector<unsigned> own = digits_of(branches, way);
            for (std::size_t index = 0; index < branches.size(); ++index) {
                for (const auto& [crossing, at] : branches[index])
                    labels[at] = stem * digits + own[index];
            }
        }
        return true;
    }

    MportTree::Place place_of(SwitchIndex at) const {
        const unsigned height = heights_[at];
        MportTree::Place place{height, subtrees_[at], planes_[at],
                               height == 0 ? likely_ports(at, Way::Down)
                                           : std::vector(shape_.children(height), no_port),
                               std::vector(shape_.parents(height), no_port)};
        for (const Link& link : fabric_.links_of(at)) {
            if (leads(link, Way::Up))
                place.up[planes_[link.peer_switch] % place.up.size()] = link.port;
            else if (height > 0 && leads(link, Way::Down))
                place.down[subtrees_[link.peer_switch] % place.down.size()] = link.port;
        }
        return place;
    }

    MportTree tree() const {
        MportTree tree{
            .arity = shape_.arity,
            .levels = shape_.levels,
            .roots = std::vector(shape_.roots(), no_index),
            .hosts = std::vector(shape_.roots() * shape_.halves * shape_.arity, no_index)};
        for (SwitchIndex at = 0; at < heights_.size(); ++at) tree.places.push_back(place_of(at));
        find_roots_and_hosts(fabric_, tree);
        return tree;
    }

    const Fabric& fabric_;
    const SwitchGraph& graph_;
    TreeShape shape_;
    const Heights& heights_;
    std::vector<std::vector<int>> lean_;  ///< By height and port: cables up, less those down.
    std::vector<unsigned> subtrees_;
    std::vector<unsigned> planes_;
    unsigned attempt_ = 0;
    bool has_joined_ = false;
    std::mt19937_64 random_{heights_.size()};
};

}  // namespace

std::optional<MportTree> label_tree(const Fabric& fabric, const SwitchGraph& graph, TreeShape shape,
                                    const Heights& heights) {
    return Labeller(fabric, graph, shape, heights).run();
}

}  // namespace ibweave
