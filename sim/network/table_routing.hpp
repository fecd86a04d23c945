#pragma once

#include <vector>

#include "network/routing.hpp"
#include "tables/table_set.hpp"

namespace ibweave {

/// What real switches do. Every route must arrive, and `fabric` must outlive the routing.
class TableRouting : public Routing {
public:
    /// With `free_vls` above 1, tables for one VL get that many, and a packet takes any.
    TableRouting(const Fabric& fabric, TableSet tables, unsigned free_vls = 1);

    unsigned vls() const override { return std::max(tables_.vls.count, free_vls_); }
    VlMask first_vls() const override { return static_cast<VlMask>((1U << free_vls_) - 1); }
    Header address(EndpointIndex source, EndpointIndex destination) const override;
    Header address_group(EndpointIndex source, std::size_t group) const override;
    void route(const Header& header, const Position& position,
               std::vector<Exit>& exits) const override;
    void expect_message(EndpointIndex source, EndpointIndex destination) const override;
    void expect_packet(const Header& header, SwitchIndex at) const override;

private:
    const Fabric& fabric_;
    TableSet tables_;
    unsigned free_vls_;
    std::vector<SwitchIndex> switch_of_;  ///< By endpoint, and small enough to stay in the cache.
};

}  // namespace ibweave
