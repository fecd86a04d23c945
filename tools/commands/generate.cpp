#include <iostream>

#include "formats/topology/ibnetdiscover.hpp"
#include "tools/common/arguments.hpp"
#include "topology/generate/recipe.hpp"

namespace ibweave {

namespace {

ExitCode generate(const Recipe& options) {
    write_ibnetdiscover(std::cout, Fabric(generate_fabric(options)));
    return ExitCode::Sound;
}

}  // namespace

void add_generate_command(Commands& commands) {
    auto [command, options] =
        commands.add(generate, "generate", "Print a fabric in ibnetdiscover's format");
    command.add_option("SHAPE", options.shape, list_shapes())->required();
    command
        .add_option("SIZES", options.sizes,
                    "For example: mport 8 3, fattree 24,12,8 1,12,4 1,1,3, or director 36 9 2 "
                    "shifted. CABLING is shifted, random or blocks-N")
        ->required();
    command.add_flag("--half-filled", options.half_filled,
                     "Leave each switch a seeded number of its hosts");
    add_number(command, "--ports", options.ports, 1U, unsigned{number(last_port)},
               "Add empty ports until each switch has this many");
    add_number(command, "--dead-links", options.damage.dead_links, 0U, ~0U,
               "Cables between switches to pull");
    add_number(command, "--dead-switches", options.damage.dead_switches, 0U, ~0U,
               "Switches to remove; in a tree, none with hosts");
    add_number(command, "--dead-hosts", options.damage.dead_hosts, 0U, ~0U, "Hosts to remove");
    command.add_flag("--scramble", options.damage.scramble,
                     "Shuffle GUIDs and the ports between switches");
    add_seed(command, options.damage.seed, "For all that is random. Default: 1");
    add_text(command, "--rate", options.rate, "RATE", "Of every link. Default: 4xEDR");
}

}  // namespace ibweave
