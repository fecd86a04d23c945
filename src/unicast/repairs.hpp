#pragma once

#include <functional>

#include "tables/unicast_routing.hpp"

namespace ibweave {

/// Ways to bring remembered tables up to date, each computed when it is called.
struct Repairs {
    using Repair = std::function<UnicastRouting()>;

    /// These restore the balance too. They differ in which turns they permit. There are none if
    /// the cables between switches are as they were.
    std::vector<Repair> thorough;

    /// This changes only the entries that it must.
    Repair cautious;
};

/// A repair of which most was done before the fault. `later` is the fabric that it was prepared
/// for, without the cables of the `lost` links.
class PreparedRepair {
public:
    virtual ~PreparedRepair() = default;

    virtual bool suits(const Fabric& later, std::span<const LinkIndex> lost) const = 0;

    /// Only if it suits. What was prepared is used up.
    virtual UnicastRouting run(const Fabric& later, std::span<const LinkIndex> lost) && = 0;
};

}  // namespace ibweave
