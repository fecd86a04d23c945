#pragma once

#include <functional>

#include "tables/unicast_routing.hpp"

namespace ibweave {

/// Ways to bring stored LFTs up to date, each computed when it is called.
struct Repairs {
    using Repair = std::function<UnicastRouting()>;

    /// These restore the balance too. They differ in which turns they permit. There are none if
    /// the cables between switches are as they were.
    std::vector<Repair> thorough;

    /// For when those leave the balance poor. They change more.
    std::vector<Repair> further;

    /// This changes only the entries that it must.
    Repair cautious;
};

}  // namespace ibweave
