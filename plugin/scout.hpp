#pragma once

#include "plugin/messenger.hpp"

namespace ibweave {

struct Findings {
    std::set<Lid> put_off;  ///< Their traps are explained, so they can be asked after the repair.
    std::string failure;    ///< Empty unless a switch could not be asked.
};

/// Has the messenger find the dead cables behind the link traps that came from these LIDs, and
/// whether the switches behind all dead cables still live.
Findings scout(Messenger& messenger, const std::set<Lid>& issuers);

}  // namespace ibweave
