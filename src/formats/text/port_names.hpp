#pragma once

#include <map>
#include <string_view>

#include "fabric/fabric.hpp"
#include "tables/lid_map.hpp"

namespace ibweave {

/// Finds ports by the names that users give them. `fabric` and `lids` must outlive it.
class PortNames {
public:
    struct Match {
        EndpointIndex endpoint = no_index;
        Lid lid = no_lid;  ///< The one named, or else the port's base LID.
    };

    PortNames(const Fabric& fabric, const LidMap& lids);

    /// A part of a name must not do in a file that outlives the fabric's present switches.
    enum class Switches : std::uint8_t { ByName, ByAnyPart };

    /// Takes a port's GUID or GID, a LID or a description; failing those, a node's GUID or the
    /// first word of a description. Throws InputError if no port has that name, or lists those that
    /// share it.
    Match find(std::string_view name, Switches switches = Switches::ByName) const;

    /// The ports that `find` would choose from.
    std::vector<Match> candidates(std::string_view name) const;

    /// The port of that name, or if there is none, those of the host list that it spells.
    std::vector<EndpointIndex> find_all(std::string_view list) const;

private:
    std::vector<Match> exact_matches(std::string_view name) const;
    std::vector<Match> loose_matches(std::string_view name) const;
    std::vector<Match> switches_containing(std::string_view part) const;
    Match by_base_lid(EndpointIndex endpoint) const {
        return {endpoint, lids_.block(endpoint).base};
    }

    const Fabric& fabric_;
    const LidMap& lids_;
    std::multimap<std::string_view, EndpointIndex> by_description_;
    std::multimap<std::string_view, EndpointIndex> by_first_word_;
    std::multimap<Guid, EndpointIndex> by_node_guid_;
};

}  // namespace ibweave
