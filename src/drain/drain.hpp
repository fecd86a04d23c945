#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "fabric/cable_ends.hpp"
#include "tables/lid_map.hpp"
#include "tables/mfts.hpp"

namespace ibweave {

/// A switch or a cable that the operator wants free of traffic, and what has come of that.
struct Drain {
    enum class State : std::uint8_t {
        Drained,
        Absent,   ///< It will be drained when it comes.
        Waiting,  ///< Its routes could move only by blanking entries.
        Refused,
        UnicastOnly  ///< Another SM's multicast trees still pass it.
    };

    std::string name;  ///< As the operator spelt it.
    State state = State::Absent;
    LinkIndex link = no_index;  ///< One end of the cable, or the switch's port 0, if it was found.
    std::string part;           ///< Safe to print, like the cause of a refusal.
    std::string cause;
};

/// Whether no traffic passes the part.
inline bool is_done(const Drain& drain) {
    return drain.state == Drain::State::Drained || drain.state == Drain::State::Absent;
}

/// The spellings in JSON, by state.
inline constexpr std::array drain_state_names{"drained", "absent", "waiting", "refused",
                                              "unicast_only"};

std::string_view to_string(Drain::State state);

/// One line for a log, safe to print.
std::string describe(const Drain& drain);

/// Looks up names of the form SWITCH or SWITCH:PORT. Each part that is found counts as drained.
std::vector<Drain> find_drains(const Fabric& fabric, const LidMap& lids,
                               std::span<const std::string> names);

/// Takes back the word for the parts that these trees pass, which are another SM's.
void check_against_trees(const Fabric& fabric, const Mfts& trees, std::span<Drain> drains);

/// The name by GUID of a cable, or of a switch if `link` is its port 0. Both ends give the same.
std::string drain_name(const Fabric& fabric, LinkIndex link);
std::string drain_name(CableEnd lower_end);

}  // namespace ibweave
