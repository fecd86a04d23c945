#pragma once

#include "fabric/cable_ends.hpp"
#include "live/local_port.hpp"
#include "tables/lfts.hpp"
#include "tables/mfts.hpp"

#include <array>
#include <memory>

struct ibmad_port;
struct ibnd_fabric;

namespace ibweave {

/// Reads a live subnet over directed routes, so it needs no SM. It sends only Get
/// requests. All members throw RoutingError, saying what to do.
class SubnetScan {
public:
    explicit SubnetScan(const Access& access);

    using Block = std::array<std::uint8_t, 64>;
    enum class Links : std::uint8_t { All, Active };

    Inventory inventory(Links links = Links::All) const;
    Fabric largest_subnet() const;

    /// The switches' ports whose link is up, but not Active at both ends.
    CableEnds inactive_ends() const;

    /// The ports, in words, that did not answer, or have a link behind which nothing did.
    std::vector<std::string> unanswered_ports() const;

    /// `fabric` must be made of that inventory.
    Lfts read_unicast(const Fabric& fabric, Lid highest) const;
    Mfts read_multicast(const Fabric& fabric) const;
    Block read_lft_block(const Switch& node, unsigned block) const;

    /// It asks each port that says that it has an SM.
    bool finds_a_master_sm() const;

    /// The highest LinearFDBTop.
    Lid highest_routed_lid() const;

private:
    Block query(const Switch& node, unsigned attribute, unsigned modifier) const;
    void read_masks(const Fabric& fabric, SwitchIndex at, Mfts& tables) const;

    std::unique_ptr<ibmad_port, void (*)(ibmad_port*)> port_;
    std::unique_ptr<ibnd_fabric, void (*)(ibnd_fabric*)> found_;
};

}  // namespace ibweave
