#include "table_files.hpp"

#include "formats/guid2lid.hpp"
#include "formats/ibdmchk_files.hpp"
#include "formats/ibnetdiscover.hpp"
#include "formats/lft_dump.hpp"
#include "formats/mcfdbs.hpp"
#include "formats/output_directory.hpp"
#include "formats/state_file.hpp"
#include "formats/tables_json.hpp"
#include "support/permutation.hpp"

namespace ibweave {

void write_tables(const std::string& directory, TableFileChoices choices, Subnet& subnet,
                  const LidRecords& records, const std::vector<RoutedGroup>& groups) {
    const Fabric& fabric = subnet.fabric();
    const UnicastRouting& unicast = subnet.unicast();
    const RunRecord record{std::string(to_string(subnet.engine())),
                           subnet.lids().lmc(),
                           inverse_permutation(unicast.rank),
                           unicast.path_selection,
                           groups,
                           unicast.lanes};
    std::vector<OutputFile> files{
        {lft_dump_name,
         [&](std::ostream& out) {
             write_lft_dump(out, fabric, subnet.lids(), unicast.tables, choices.compact);
         }},
        {guid2lid_name, [&](std::ostream& out) { write_guid2lid(out, records); }},
        {mcfdbs_name, [&](std::ostream& out) { write_mcfdbs(out, fabric, subnet.multicast()); }},
        {tables_json_name, [&](std::ostream& out) { write_tables_json(out, fabric, record); }},
        {state_file_name, [&](std::ostream& out) { write_state(out, subnet.memory()); }}};
    if (choices.with_fabric)
        files.push_back(
            {"fabric.topo", [&](std::ostream& out) { write_ibnetdiscover(out, fabric); }});
    if (choices.for_ibdmchk)
        std::ranges::move(ibdmchk_files(fabric, subnet.lids(), unicast.tables, unicast.lanes),
                          std::back_inserter(files));
    write_directory(directory, files);
}

}  // namespace ibweave
