#pragma once

#include <optional>
#include <vector>

#include "network/routing.hpp"
#include "tables/lanes.hpp"
#include "tables/lid_map.hpp"
#include "tables/path_selection.hpp"
#include "tables/routed_groups.hpp"
#include "tables/table_set.hpp"
#include "tables/unicast_tables.hpp"

namespace ibweave {

/// What real switches do. Every route must arrive, and `fabric` must outlive the routing.
class TableRouting : public Routing {
public:
    /// With `free_lanes` above 1, tables for one lane get that many, and a packet takes any.
    TableRouting(const Fabric& fabric, TableSet tables, unsigned free_lanes = 1);

    unsigned lanes() const override { return std::max(tables_.lanes.count, free_lanes_); }
    LaneMask first_lanes() const override { return static_cast<LaneMask>((1U << free_lanes_) - 1); }
    Header address(EndpointIndex source, EndpointIndex destination) const override;
    Header address_group(EndpointIndex source, std::size_t group) const override;
    void route(const Header& header, const Position& position,
               std::vector<Exit>& exits) const override;

private:
    const Fabric& fabric_;
    TableSet tables_;
    unsigned free_lanes_;
};

}  // namespace ibweave
