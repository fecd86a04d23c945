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
#include "tools/common/table_stamps.hpp"

namespace ibweave {

namespace {

std::string stage_file_name(std::size_t stage) {
    return fmt::format("stage-{}.lfts", stage);
}

/// The LFTs after each stage that changes some, but for the last.
std::vector<OutputFile> stage_files(const OfflineSubnet& subnet) {
    std::vector<const Stage*> stages;
    for (const Stage& stage : subnet.rollout().stages()) {
        if (!stage.entries.empty()) stages.push_back(&stage);
    }
    std::vector<OutputFile> files;
    for (std::size_t done = 1; done < stages.size(); ++done) {
        const std::vector later(stages.rbegin(), stages.rend() - static_cast<std::ptrdiff_t>(done));
        files.push_back({stage_file_name(done), [&subnet, later](std::ostream& out) {
                             Lfts lfts = subnet.unicast().lfts;
                             for (const Stage* stage : later) take_back(*stage, lfts);
                             write_lfts_file(out, subnet.fabric(), subnet.lids(), lfts);
                         }});
    }
    return files;
}

/// Those of an earlier change must not pass for this one's.
void remove_stage_files(const std::filesystem::path& directory, std::size_t first) {
    std::error_code ignored;
    for (std::size_t stage = first;
         std::filesystem::remove(directory / stage_file_name(stage), ignored);)
        ++stage;
}

}  // namespace

void write_tables(const std::string& directory, TableFileChoices choices,
                  const OfflineSubnet& subnet) {
    const Fabric& fabric = subnet.fabric();
    const UnicastRouting& unicast = subnet.unicast();
    const RunRecord record{std::string(subnet.last().lfts().engine->name()),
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
        {state_file_name, [&](std::ostream& out) {
             write_state(out, *subnet.last().state(), subnet.rollout().trees().stored());
         }}};
    if (choices.with_fabric)
        files.push_back(
            {"fabric.topo", [&](std::ostream& out) { write_ibnetdiscover(out, fabric); }});
    if (choices.for_ibdmchk)
        std::ranges::move(ibdmchk_files(fabric, subnet.lids(), unicast.lfts, unicast.vls),
                          std::back_inserter(files));
    std::vector<OutputFile> stages;
    if (choices.with_stages) stages = stage_files(subnet);
    std::ranges::copy(stages, std::back_inserter(files));
    write_stamped_tables(directory, files);
    remove_stage_files(directory, stages.size() + 1);
}

}  // namespace ibweave
