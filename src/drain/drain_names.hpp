#pragma once

#include <functional>

#include "drain/drain.hpp"
#include "formats/text/port_names.hpp"

namespace ibweave {

/// Looks up names of the form SWITCH or SWITCH:PORT. `fabric` and `lids` must outlive it.
class DrainNames {
public:
    DrainNames(const Fabric& fabric, const LidMap& lids) : fabric_(fabric), ports_(fabric, lids) {}

    /// A part that is found counts as drained.
    Drain find(const std::string& name) const;

    /// Tells whether a name is among `names`, or is another for one of their parts. It must not
    /// outlive this object.
    std::function<bool(const std::string&)> matcher(std::span<const std::string> names) const;

private:
    SwitchIndex find_switch(std::string_view name) const;
    LinkIndex find_part(std::string_view name) const;
    std::string canonical(const std::string& name) const;

    const Fabric& fabric_;
    PortNames ports_;
};

}  // namespace ibweave
