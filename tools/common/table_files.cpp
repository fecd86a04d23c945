#include "tools/common/table_files.hpp"

#include "formats/state/state_file.hpp"
#include "formats/tables/guid2lid.hpp"
#include "formats/tables/ibdmchk_files.hpp"
#include "formats/tables/lft_dump.hpp"
#include "formats/tables/mcfdbs.hpp"
#include "formats/tables/tables_json.hpp"
#include "formats/text/output_directory.hpp"
#include "formats/topology/ibnetdiscover.hpp"
#include "support/sequences.hpp"

namespace ibweave {

void write_tables(const std::string& directory, TableFileChoices choices, SubnetDriver& subnet) {
    const Fabric& fabric = subnet.fabric();
    const UnicastRouting& unicast = subnet.unicast();
    const RunRecord record{std::string(subnet.engine().name()),
                           subnet.lids().lmc(),
                           inverse_permutation(unicast.rank),
                           unicast.path_selection,
                           subnet.groups(),
                           unicast.vls};
    std::vector<OutputFile> files{
        {lft_dump_name,
         [&](std::ostream& out) {
             write_lft_dump(out, fabric, subnet.lids(), unicast.lfts, choices.compact);
         }},
        {guid2lid_name, [&](std::ostream& out) { write_guid2lid(out, subnet.records()); }},
        {mcfdbs_name, [&](std::ostream& out) { write_mcfdbs(out, fabric, subnet.mfts()); }},
        {tables_json_name, [&](std::ostream& out) { write_tables_json(out, fabric, record); }},
        {state_file_name, [&](std::ostream& out) { write_state(out, subnet.state()); }}};
    if (choices.with_fabric)
        files.push_back(
            {"fabric.topo", [&](std::ostream& out) { write_ibnetdiscover(out, fabric); }});
    if (choices.for_ibdmchk)
        std::ranges::move(ibdmchk_files(fabric, subnet.lids(), unicast.lfts, unicast.vls),
                          std::back_inserter(files));
    write_directory(directory, files);
}

}  // namespace ibweave
