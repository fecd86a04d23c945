#include "harness/any_input.hpp"

#include "audit/plan_check.hpp"
#include "demand/jobs.hpp"
#include "emulator/events_file.hpp"
#include "emulator/ranking_file.hpp"
#include "formats/config/groups_file.hpp"
#include "formats/config/guid_list.hpp"
#include "formats/config/jobs_file.hpp"
#include "formats/config/policy_file.hpp"
#include "formats/state/state_file.hpp"
#include "formats/state/status_file.hpp"
#include "formats/tables/guid2lid.hpp"
#include "formats/tables/lft_dump.hpp"
#include "formats/tables/mcfdbs.hpp"
#include "formats/tables/tables_json.hpp"
#include "formats/text/host_list.hpp"
#include "formats/topology/plan_file.hpp"
#include "formats/topology/topology_file.hpp"
#include "harness/text.hpp"
#include "study/shard_file.hpp"
#include "support/errors.hpp"
#include "theses/collective/schedule_file.hpp"
#include "traffic/message_file.hpp"
#include "verify/verifier.hpp"

#include <functional>
#include <sstream>

namespace ibweave::testing {

namespace {

using Reader = std::function<void(std::istream&)>;

struct SampleFabric {
    explicit SampleFabric(const std::string& folder)
        : text(sample(folder + "/fabric.topo")),
          fabric(read_topology(text, folder)),
          lids(find_owners(fabric, records_in(folder))) {}

    static LidRecords records_in(const std::string& folder) {
        std::istringstream input(sample(folder + "/guid2lid"));
        return read_guid2lid(input, folder);
    }

    std::istringstream text;
    Fabric fabric;
    LidMap lids;
};

const SampleFabric& sample_tree() {
    static const SampleFabric tree("version-1");
    return tree;
}

std::vector<Reader> topology_readers() {
    return {[](std::istream& input) {
                for (Inventory& piece : split_into_subnets(read_topology(input, "input")))
                    find_owners(Fabric(std::move(piece)));
            },
            [](std::istream& input) {
                if (const auto plan = read_plan(input, "input"))
                    compare_with_plan(sample_tree().fabric, *plan);
            },
            [](std::istream& input) { read_guid_list(input, "input"); }};
}

std::vector<Reader> table_readers() {
    const Fabric& fabric = sample_tree().fabric;
    return {[&](std::istream& input) {
                const LftDump dump = read_lft_dump(input, "input", fabric);
                verify_lfts(fabric, dump.lids, dump.lfts, {}, Workers(1));
            },
            [&](std::istream& input) { read_mcfdbs(input, "input", fabric); },
            [&](std::istream& input) { find_owners(fabric, read_guid2lid(input, "input")); }};
}

std::vector<Reader> json_readers() {
    const SampleFabric& tree = sample_tree();
    static const SampleFabric torus("version-1-torus");
    return {[&](std::istream& input) { read_groups(input, "input", tree.fabric, tree.lids); },
            [&](std::istream& input) { find_jobs(tree.fabric, read_jobs(input, "input")); },
            [](std::istream& input) { read_policy(input, "input"); },
            [](std::istream& input) { read_state(input, "input"); },
            [](std::istream& input) { read_status(input, "input"); },
            [&](std::istream& input) { read_tables_json(input, "input", tree.fabric); },
            [](std::istream& input) { read_tables_json(input, "input", torus.fabric); },
            [](std::istream& input) {
                read_schedule(input, "input", torus.fabric, Embedding{Grid({{5, true}})});
            },
            [](std::istream& input) {
                LoadSweep sweep;
                merge_shard(JsonDocument(input, "input").root(), sweep);
            },
            [](std::istream& input) {
                FailureRanking ranking;
                merge_ranking_shard(JsonDocument(input, "input").root(), ranking);
            }};
}

std::vector<Reader> list_readers() {
    const SampleFabric& tree = sample_tree();
    std::istringstream text(sample("version-1/groups.json"));
    const std::vector<Group> groups = read_groups(text, "groups", tree.fabric, tree.lids);
    return {[&, groups](std::istream& input) {
                read_events(input, "input", PartNames(tree.fabric, tree.lids), groups);
            },
            [&, groups](std::istream& input) {
                read_messages(input, "input", PortNames(tree.fabric, tree.lids), groups, 64);
            },
            [](std::istream& input) {
                std::string list;
                std::getline(input, list);
                expand_host_list(list);
            }};
}

}  // namespace

unsigned try_readers(std::string_view family, const std::string& bytes) {
    static const std::map<std::string_view, std::vector<Reader>> readers{
        {"topology", topology_readers()},
        {"tables", table_readers()},
        {"json", json_readers()},
        {"lists", list_readers()}};
    unsigned taken = 0;
    for (const Reader& read : readers.at(family)) {
        std::istringstream input(bytes);
        try {
            read(input);
            ++taken;
        } catch (const InputError&) {
        } catch (const RoutingError&) {
        }
    }
    return taken;
}

}  // namespace ibweave::testing
