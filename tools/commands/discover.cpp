#include "formats/tables/lft_dump.hpp"
#include "formats/tables/mcfdbs.hpp"
#include "formats/topology/ibnetdiscover.hpp"
#include "tools/common/live_arguments.hpp"
#include "tools/common/output.hpp"

#include <iostream>

namespace ibweave {

namespace {

struct DiscoverOptions {
    Access access;
    std::string out;
    std::string lfts;
    std::string lfts_file;
    std::string mcfdbs;
};

ExitCode report_gaps(const SubnetScan& scan) {
    const std::vector<std::string> ports = scan.unanswered_ports();
    if (ports.empty()) return ExitCode::Sound;
    for (const std::string& port : ports) print_warning("no answer through " + port);
    print_warning(
        "the output lacks what is behind those ports; try a larger --timeout or --retries");
    return ExitCode::Faulty;
}

ExitCode discover(const DiscoverOptions& options) {
    const SubnetScan scan(options.access);
    const Fabric fabric = scan.largest_subnet();

    // All is read before any file is replaced, so that the files are of one moment.
    const LidMap lids = find_owners(fabric);
    const Lfts unicast = options.lfts.empty() && options.lfts_file.empty()
                             ? Lfts(0, no_lid)
                             : scan.read_unicast(fabric, lids.highest());
    const Mfts multicast = options.mcfdbs.empty() ? Mfts{} : scan.read_multicast(fabric);

    if (!options.lfts.empty())
        write_to(options.lfts,
                 [&](std::ostream& out) { write_lft_dump(out, fabric, lids, unicast, true); });
    if (!options.lfts_file.empty())
        write_to(options.lfts_file,
                 [&](std::ostream& out) { write_lfts_file(out, fabric, lids, unicast); });
    if (!options.mcfdbs.empty())
        write_to(options.mcfdbs, [&](std::ostream& out) { write_mcfdbs(out, fabric, multicast); });
    if (options.out.empty())
        write_ibnetdiscover(std::cout, fabric);
    else
        write_to(options.out, [&](std::ostream& out) { write_ibnetdiscover(out, fabric); });
    return report_gaps(scan);
}

}  // namespace

void add_discover_command(Commands& commands) {
    auto [command, options] =
        commands.add(discover, "discover", "Read a live subnet, and change nothing in it");
    add_access(command, options.access);
    add_text(command, "--out", options.out, "FILE", "For the topology. Default: standard output");
    add_text(command, "--lfts", options.lfts, "FILE", "Read the LFTs too, into this file");
    add_text(command, "--mcfdbs", options.mcfdbs, "FILE", "Likewise the MFTs");
    add_text(command, "--lfts-file", options.lfts_file, "FILE",
             "Write the LFTs for an SM's file engine to load");
}

}  // namespace ibweave
