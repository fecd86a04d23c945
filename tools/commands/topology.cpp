#include <sstream>

#include "jobs/slurm_topology.hpp"
#include "tools/common/arguments.hpp"

namespace ibweave {

namespace {

struct TopologyOptions {
    FabricSource fabric;
    std::string out;
    bool yaml = false;
    bool json = false;
};

ExitCode write_topology(const TopologyOptions& options) {
    std::ostringstream text;
    const bool is_yaml = options.yaml || options.out.ends_with(".yaml");
    write_slurm_topology(text, load_fabric(options.fabric),
                         is_yaml ? SlurmSyntax::Yaml : SlurmSyntax::Conf);
    if (text.str().empty())
        throw RoutingError(
            "no adapter's description begins with a node's name; try --node-name-map");
    if (!options.out.empty())
        write_to(options.out, [&](std::ostream& output) { output << text.str(); });
    if (options.json)
        print_json({{"topology", text.str()}});
    else if (options.out.empty())
        std::cout << text.str();
    return ExitCode::Sound;
}

}  // namespace

void add_topology_command(Commands& commands) {
    auto [command, options] =
        commands.add(write_topology, "topology", "Write Slurm's topology.conf or topology.yaml");
    add_fabric(command, options.fabric, options.json);
    add_text(command, "--out", options.out, "FILE", "Default: standard output");
    command.add_flag("--yaml", options.yaml,
                     "For Slurm 25.05 and later. Default: if FILE ends in .yaml");
}

}  // namespace ibweave
