#pragma once

#include "fabric/fabric.hpp"

#include "tables/lfts.hpp"
#include "tables/mfts.hpp"

#include <array>
#include <memory>

struct ibmad_port;
struct ibnd_fabric;

namespace ibweave {

/// The way into a live subnet.
struct Access {
    std::string adapter;  ///< If empty, the first with an active port.
    unsigned port = 0;    ///< If 0, its first active port.
    std::uint64_t management_key = 0;
    unsigned timeout_ms = 1000;  ///< For each try of a request.
    unsigned retries = 3;
};

/// Reads a live subnet over directed routes, so it needs no SM. It sends only Get
/// requests. All members throw RoutingError, saying what to do.
class SubnetScan {
public:
    explicit SubnetScan(const Access& access);

    Inventory inventory() const;

    /// The ports, in words, that did not answer, or have a link behind which nothing did.
    std::vector<std::string> unanswered_ports() const;

    /// `fabric` must be made of that inventory.
    Lfts read_unicast(const Fabric& fabric, Lid highest) const;
    Mfts read_multicast(const Fabric& fabric) const;

private:
    using Block = std::array<std::uint8_t, 64>;

    Block query(const Switch& node, unsigned attribute, unsigned modifier) const;
    void read_masks(const Fabric& fabric, SwitchIndex at, Mfts& tables) const;

    std::unique_ptr<ibmad_port, void (*)(ibmad_port*)> port_;
    std::unique_ptr<ibnd_fabric, void (*)(ibnd_fabric*)> found_;
};

}  // namespace ibweave
