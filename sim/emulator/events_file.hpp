#pragma once

#include <istream>
#include <span>
#include <string>
#include <vector>

#include "emulator/world.hpp"
#include "formats/port_names.hpp"

namespace ibweave {

/// Finds a World's parts by the names that users give them. Each call throws InputError.
class PartNames {
public:
    /// `fabric` and `lids` must outlive it.
    PartNames(const Fabric& fabric, const LidMap& lids) : fabric_(fabric), ports_(fabric, lids) {}

    /// Each gives the `link` of an Event.
    LinkIndex find_switch(std::string_view name) const;
    LinkIndex find_host(std::string_view name) const;
    LinkIndex find_cable(std::string_view switch_name, std::string_view port) const;
    LinkIndex find_cable(std::string_view switch_and_port) const;  ///< With a colon between them.
    LinkIndex find_member(std::string_view name) const;

private:
    const Fabric& fabric_;
    PortNames ports_;
};

inline constexpr std::size_t most_moments = 1'000'000;

/// Throws InputError with the line and the cause.
std::vector<Moment> read_events(std::istream& input, const std::string& file_name,
                                const PartNames& names, std::span<const Group> groups);

/// The line that read_events takes for `event`.
std::string spell(const Event& event, const World& world);

}  // namespace ibweave
