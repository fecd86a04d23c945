#include "commands.hpp"
#include "formats/ibnetdiscover.hpp"
#include "formats/lft_dump.hpp"
#include "formats/mcfdbs.hpp"
#include "live/subnet_scan.hpp"
#include "output.hpp"
#include "support/errors.hpp"

#include <iostream>

namespace ibweave {

ExitCode discover(const DiscoverOptions& options) {
    const SubnetScan scan(options.access);
    std::vector<Inventory> subnets = split_into_subnets(scan.inventory());
    if (subnets.empty()) throw RoutingError("this port leads to no switch");
    const Fabric fabric(std::move(subnets.front()));

    // All is read before any file is replaced, so that the files are of one moment.
    const LidMap lids = find_owners(fabric);
    const UnicastTables unicast =
        options.lfts.empty() ? UnicastTables(0, no_lid) : scan.read_unicast(fabric, lids.highest());
    const MulticastTables multicast =
        options.mcfdbs.empty() ? MulticastTables{} : scan.read_multicast(fabric);

    if (!options.lfts.empty())
        write_to(options.lfts,
                 [&](std::ostream& out) { write_lft_dump(out, fabric, lids, unicast, true); });
    if (!options.mcfdbs.empty())
        write_to(options.mcfdbs, [&](std::ostream& out) { write_mcfdbs(out, fabric, multicast); });
    if (options.out.empty())
        write_ibnetdiscover(std::cout, fabric);
    else
        write_to(options.out, [&](std::ostream& out) { write_ibnetdiscover(out, fabric); });
    return ExitCode::Sound;
}

}  // namespace ibweave
