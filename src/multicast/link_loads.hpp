#pragma once

#include <vector>

#include "fabric/fabric.hpp"
#include "tables/mfts.hpp"

namespace ibweave {

/// The weight of the trees on each link between switches, and what more would cost. `fabric` must
/// outlive it.
class LinkLoads {
public:
    LinkLoads(const Fabric& fabric, bool ignore_speeds);

    /// A negative weight takes the tree off again.
    void add(const MulticastTree& tree, double weight);

    /// Makes the cables of `tree` dearer than any load can, and less so the other cables of the
    /// switches that it only passes through. An empty tree lifts that again.
    void avoid(const MulticastTree& tree);
    static constexpr double price_of_a_shared_switch = 1e250;

    /// The price rises so steeply with a link's load that a tree's busiest link decides.
    double price(LinkIndex link, double weight) const {
        return steeply((load_[link] + weight) * slowness_[link]) -
               steeply(load_[link] * slowness_[link]) + (surcharge_.empty() ? 0 : surcharge_[link]);
    }
    double price(const MulticastTree& tree, double weight) const;

    /// The weight on all of a switch's links.
    double load_on(SwitchIndex at) const { return switch_load_[at]; }

    /// The highest load on any link, and on the links of one tree.
    double peak() const;
    double peak(const MulticastTree& tree) const;

private:
    static double steeply(double weighted) {
        for (int squarings = 0; squarings < 4; ++squarings) weighted *= weighted;
        return weighted;
    }

    template <typename Visit>
    void for_each_link(const MulticastTree& tree, Visit visit) const;

    const Fabric& fabric_;
    std::vector<float> slowness_;
    std::vector<double> load_;
    std::vector<double> switch_load_;
    std::vector<double> surcharge_;
};

}  // namespace ibweave
