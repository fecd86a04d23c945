#pragma once

#include <functional>

#include "subnet/engine_chain.hpp"

namespace ibweave {

/// Weighs an engine's repairs against each other: by balance, by the packets that the transition
/// loses, and by the entries that they change.
struct RepairChoice {
    /// `best` is the prepared repair, if there is one. Nothing if no repair is sound.
    std::optional<Candidate> choose(const Engine& engine, std::optional<Candidate> best) const;

    bool is_lopsided(const Candidate& candidate) const;
    void keep_the_better(std::span<const Repairs::Repair> repairs,
                         std::optional<Candidate>& best) const;
    void avoid_blanking(const Repairs& repairs, std::optional<Candidate>& best) const;
    void use_new_cables(std::span<const Repairs::Repair> repairs, Candidate& best) const;

    const Request& request;
    const RoutingState& state;

    // Both give nothing unless the verifier passes the result.
    std::function<std::optional<Candidate>(const Repairs::Repair&)> prove;
    std::function<std::optional<Candidate>()> route_afresh;

    /// What its stages blank, or 0. The first call is slow.
    std::function<std::uint64_t(Candidate&)> disturbance;
};

}  // namespace ibweave
