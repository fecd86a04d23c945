#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace ibweave {

enum class Engine : std::uint8_t {
    Auto,            ///< The best engine for the fabric.
    Tree,            ///< Balanced routes for any fabric, best on fat-trees, whole or worn.
    Mlid,            ///< The published multiple-LID scheme for m-port n-trees.
    Plain,           ///< Simple up-then-down routes: the last resort.
    DimensionOrder,  ///< For tori, meshes and hypercubes.
    General,         ///< Balanced routes for any fabric, best on those without levels.
};

std::string_view to_string(Engine engine);

/// Throws InputError, listing the names.
Engine parse_engine(std::string_view name);

struct LmcRequest {
    enum class Kind : std::uint8_t {
        Unchanged,  ///< What the hosts have now; for the mlid engine, what its scheme needs.
        Automatic,  ///< A LID for each way through the fabric, as far as they fit.
        Fixed,
    };
    Kind kind = Kind::Unchanged;
    unsigned value = 0;  ///< For Fixed.
};

/// "auto" or 0 to 7. Throws InputError.
LmcRequest parse_lmc(std::string_view text);

/// What the command's flags and the plugin's options set.
struct Settings {
    Engine engine = Engine::Auto;
    LmcRequest lmc;
    bool renumber = false;
    bool ignore_speeds = false;
    unsigned lanes = 1;    ///< The most that may be used.
    unsigned threads = 0;  ///< 0 leaves the choice to Workers.

    /// OpenSM's lmc_esp0: a switch with an enhanced port 0 gets as many LIDs as a host.
    bool lmc_for_switches = false;

    /// If the engine asked for does not suit the fabric, go on with the next rather than refuse. A
    /// live subnet must stay routed when a cable fails.
    bool replace_unsuited_engine = false;
};

inline constexpr unsigned most_threads = 1024;

enum class Severity : std::uint8_t { Information, Warning, Error };

/// Takes one line, safe to print.
using Log = std::function<void(Severity, const std::string&)>;

inline void log_nothing(Severity /*severity*/, const std::string& /*line*/) {}

}  // namespace ibweave
