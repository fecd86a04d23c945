// What a running SM stores beside its tables. The command's own states have none of it.

#pragma once

#include <map>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "fabric/identifiers.hpp"

namespace ibweave {

class JsonValue;

enum class DrainSource : std::uint8_t { Policy, FormerMaster };

/// The spelling in JSON.
std::string_view to_string(DrainSource source);

struct StoredDrain {
    std::string name;
    DrainSource source = DrainSource::Policy;
    bool is_done = false;  ///< The switches have confirmed that no traffic passes the part.

    bool operator==(const StoredDrain&) const = default;
};

struct DrainRecord {
    std::vector<StoredDrain> asked;
    std::vector<std::string> ended;   ///< Those that were once asked for, the oldest first.
    std::vector<std::string> lapsed;  ///< The policy lists them, but another master has ended them.

    bool operator==(const DrainRecord&) const = default;
};

/// What the subnet has had since losses were last accepted. The names are safe to print.
struct Roster {
    struct Leaf {
        std::string name;
        unsigned uplinks = 0;  ///< The most that it has had.

        bool operator==(const Leaf&) const = default;
    };
    struct Host {
        std::string name;
        Lid lid = no_lid;
        Guid leaf{};
        Port port{};

        bool operator==(const Host&) const = default;
    };

    std::map<Guid, Leaf> leaves;
    std::vector<Host> gone;

    bool operator==(const Roster&) const = default;
};

struct SmRecord {
    std::string author;  ///< Tells one SM from another.
    DrainRecord drains;
    Roster roster;

    bool operator==(const SmRecord&) const = default;
};

nlohmann::ordered_json sm_record_json(const SmRecord& record);

/// Throws InputError.
SmRecord read_sm_record(const JsonValue& stored);

}  // namespace ibweave
