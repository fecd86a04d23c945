#pragma once

#include "fabric/cable_ends.hpp"
#include "live/smp_port.hpp"
#include "tables/lfts.hpp"
#include "tables/mfts.hpp"

#include <memory>
#include <set>

struct ibnd_fabric;

namespace ibweave {

/// The entries of one switch that one MAD reads.
struct LftBlock {
    unsigned index = 0;
    SwitchIndex at = no_index;

    // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 misreads the generated comparison.
    auto operator<=>(const LftBlock&) const = default;
};

/// Reads a live subnet over directed routes, so it needs no SM. It sends only Get
/// requests. All members throw RoutingError, saying what to do.
class SubnetScan {
public:
    explicit SubnetScan(const Access& access);

    enum class Links : std::uint8_t { All, Active };

    /// Among the Active links, those that lead to no answer are listed as ports without a peer.
    Inventory inventory(Links links = Links::All) const;
    Fabric largest_subnet() const;

    /// The switches' ports whose link is up, but not Active at both ends.
    CableEnds inactive_ends() const;

    /// The ports, in words, that did not answer, or have a link behind which nothing did.
    std::vector<std::string> unanswered_ports() const;

    /// `fabric` must be made of that inventory.
    Lfts read_unicast(const Fabric& fabric, Lid highest) const;
    Mfts read_multicast(const Fabric& fabric) const;

    // The same, but switches that do not give the table are listed, and are no error. These two
    // also take switches that the scan has missed.
    std::pair<Lfts, std::set<SwitchIndex>> try_read_unicast(const Fabric& fabric,
                                                            Lid highest) const;
    std::pair<Mfts, std::set<SwitchIndex>> try_read_multicast(const Fabric& fabric) const;

    std::vector<SmpData> read_lft_blocks(const Fabric& fabric,
                                         std::span<const LftBlock> blocks) const;

    /// Those that no longer answer.
    std::vector<EndpointIndex> silent_among(const Fabric& fabric,
                                            std::span<const EndpointIndex> endpoints) const;

    /// The master SM's port. It asks each port that says that it has an SM.
    std::optional<Guid> find_master_sm() const;

    /// The highest LinearFDBTop.
    Lid highest_routed_lid() const;

private:
    struct TableBlock {
        SwitchIndex at;
        std::uint32_t modifier;
    };

    std::vector<std::optional<SmpData>> ask_for_table(const Fabric& fabric, std::uint16_t attribute,
                                                      std::span<const TableBlock> blocks) const;

    std::unique_ptr<SmpPort> port_;
    std::unique_ptr<ibnd_fabric, void (*)(ibnd_fabric*)> found_;
};

}  // namespace ibweave
