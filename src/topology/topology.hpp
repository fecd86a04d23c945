#pragma once

#include <array>
#include <memory>
#include <optional>

#include "fabric/grid.hpp"
#include "support/lazy.hpp"
#include "topology/updown/hierarchy.hpp"

namespace ibweave {

enum class Links : std::uint8_t { All, WithoutLateral };

/// How the switches are ranked: by the levels of a tree, or by peeling a network that has none.
enum class Order : std::uint8_t { Tree, Peeled };

/// What LID assignment and the engines need to know of the cabling. Each part is worked out when it
/// is first asked for, and copies share the results. Any thread may ask.
class Topology {
public:
    /// `fabric` must outlive the topology.
    Topology(const Fabric& fabric, Workers workers)
        : fabric_(&fabric), workers_(std::move(workers)) {}

    /// That of a later fabric. It keeps the results if nothing that they rest on has changed.
    Topology carried_to(const Fabric& later) const;

    const Fabric& fabric() const { return *fabric_; }
    const SwitchGraph& graph(Links links = Links::All) const;
    const Hierarchy& hierarchy(Order order = Order::Tree,
                               Links links = Links::WithoutLateral) const;

    bool has_lateral_links() const { return fewer_links().has_value(); }

    /// The torus, mesh, hypercube or HyperX that the switches form, if any. They keep the places
    /// that are `known`, if the cabling still fits those.
    std::optional<Embedding> grid(const std::optional<GridRecord>& known = {}) const;

private:
    struct Results {
        Lazy<SwitchGraph> all_links;
        Lazy<std::optional<SwitchGraph>> fewer_links;
        std::array<std::array<Lazy<Hierarchy>, 2>, 2> hierarchies;
        Lazy<std::optional<Embedding>> grid;
    };

    const std::optional<SwitchGraph>& fewer_links() const;

    const Fabric* fabric_;
    Workers workers_;
    std::shared_ptr<Results> results_ = std::make_shared<Results>();
};

}  // namespace ibweave
