#include <fmt/format.h>
#include <csignal>
#include <sstream>

#include "formats/config/groups_file.hpp"
#include "formats/config/policy_file.hpp"
#include "formats/tables/guid2lid.hpp"
#include "formats/tables/lft_dump.hpp"
#include "formats/tables/mcfdbs.hpp"
#include "formats/tables/tables_json.hpp"
#include "formats/text/output_directory.hpp"
#include "formats/topology/topology_file.hpp"
#include "harness/expectations.hpp"
#include "harness/fabrics.hpp"
#include "harness/processes.hpp"
#include "harness/property.hpp"
#include "harness/text.hpp"
#include "support/errors.hpp"
#include "support/sequences.hpp"

namespace ibweave::testing {

namespace {

template <typename Reader, typename... Context>
auto parse(const std::string& text, Reader reader, const Context&... context) {
    std::istringstream input(text);
    return reader(input, "file", context...);
}

template <typename Writer, typename... Content>
std::string written(Writer writer, const Content&... content) {
    std::ostringstream output;
    writer(output, content...);
    return output.str();
}

class StoredFiles : public ::testing::Test {
protected:
    std::string groups_error(const std::string& groups) const {
        return thrown<InputError>(
            [&] { return parse("{\"groups\": [\n" + groups + "\n]}", read_groups, fabric, lids); });
    }

    std::string lfts_error(const std::string& text) const {
        return thrown<InputError>([&] { return parse(text, read_lft_dump, fabric, LidRecords{}); });
    }

    Fabric fabric{parse(sample("version-1/fabric.topo"), read_topology)};
    LidMap lids = fresh_lids(fabric, with_lmc(1));
    std::vector<EndpointIndex> hosts = hosts_of(fabric);
    std::vector<Group> sample_groups{
        {"everyone", no_lid, hosts, hosts, 0, GroupMode::PerRoot, 0.5},
        {"job-17", Lid{0xC001}, {hosts[1], hosts[4], hosts[7]}, {hosts[0]}, 3}};
};

}  // namespace

TEST_F(StoredFiles, GroupsOfVersionOneOpenWhole) {
    const std::string text = sample("version-1/groups.json");
    EXPECT_TRUE(parse(text, read_groups, fabric, lids) == sample_groups);
    EXPECT_TRUE(parse("\xEF\xBB\xBF" + replaced(text, "\n", "\r\n"), read_groups, fabric, lids) ==
                sample_groups);
}

TEST_F(StoredFiles, TablesOfVersionOneOpenWhole) {
    const RunRecord record = parse(sample("version-1/tables.json"), read_tables_json, fabric);
    EXPECT_EQ(record.engine, "mlid");
    EXPECT_EQ(record.lmc, 1U);
    EXPECT_THAT(record.switch_order, ElementsAre(4, 0, 5, 1, 2, 3));
    sample_groups[0].lid = Lid{0xC002};
    const RoutedGroup everyone{sample_groups[0],
                               {{Lid{0xC002}, {hosts[0], hosts[2], hosts[4], hosts[6]}, 0},
                                {Lid{0xC003}, {hosts[1], hosts[3], hosts[5], hosts[7]}, 1}}};
    EXPECT_TRUE(record.groups == (std::vector{everyone, on_its_own_lid(sample_groups[1], 2)}));
    EXPECT_EQ(select_lid(record.path_selection, lids, hosts[3], hosts[0]), Lid{3});
}

TEST_F(StoredFiles, LftsByPortGuidOfVersionOneOpenWhole) {
    const LidRecords records = parse(sample("version-1/guid2lid"), read_guid2lid);
    const Lfts lfts = parse(sample("lfts-file-1/lfts"), read_lft_dump, fabric, records).lfts;
    const Lid base = records.at(Guid{0x200000000100071}).base;
    EXPECT_EQ(lfts.entry(0, base), Port{4});
    EXPECT_EQ(lfts.entry(0, base + 1), Port{3});
    EXPECT_EQ(lfts.entry(0, Lid{18}), management_port);
    for (SwitchIndex at = 0; at < fabric.switch_count(); ++at) {
        for (Lid lid{2}; lid <= Lid{23}; lid = lid + 1) EXPECT_NE(lfts.entry(at, lid), no_port);
    }
}

TEST(Policy, OfVersionOneOpensWhole) {
    const Policy policy = parse(sample("version-1/policy.json"), read_policy);
    Mgid mgid{0xFF, 0x12, 0x7E, 0x57, 0xFF, 0xFF, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1};
    EXPECT_EQ(policy.rebalance, 3U);
    ASSERT_EQ(policy.rules.size(), 2U);
    EXPECT_TRUE(policy.rules[0] ==
                (GroupRule{mgid, 128, {"node00003"}, GroupMode::PerSource, 2.5, {}, "a job"}));
    EXPECT_EQ(policy.rules[1].mode, GroupMode::PerRoot);
    EXPECT_THAT(policy.rules[1].senders, ElementsAre("0x0200000000100001", "6"));
    for (unsigned last = 0; last < 256; ++last) {
        mgid.back() = static_cast<std::uint8_t>(last);
        EXPECT_EQ(policy.rules[0].matches(mgid), last == 1);
        EXPECT_EQ(policy.rules[1].matches(mgid), last / 16 == 1);
    }
}

TEST(Policy, ABadOneGetsThePlaceAndTheCause) {
    const auto error = [](const std::string& rule) {
        return thrown<InputError>(
            [&] { return parse("{\"groups\": [\n" + rule + "]}", read_policy); });
    };
    for (const char* mgid : {"fe80::1", "ff12::/129", "ff12::/", "ff12:xyz::"}) {
        EXPECT_THAT(error(fmt::format(R"({{"mgid": "{}"}})", mgid)),
                    AllOf(HasSubstr("file:2: groups[0].mgid: "), HasSubstr("not an MGID")));
    }
    EXPECT_THAT(error(R"({"mgid": "ff12::1", "weight": 0})"),
                HasSubstr("weight: expected a number from 0.001"));
    EXPECT_THAT(error(R"({"mgid": "ff12::1", "sender": "a"})"), HasSubstr("unknown key"));
    EXPECT_THAT(error(R"({"mgid": "ff12::1", "senders": []})"), HasSubstr("at least one sender"));
    EXPECT_THAT(error(R"({"mgid": "ff12::1", "mode": "per-source"})"),
                HasSubstr("an MGID for each sender"));
}

TEST_F(StoredFiles, ALaterVersionIsRefused) {
    const std::string later =
        replaced(sample("version-1/tables.json"), "\"version\": 1", "\"version\": 2");
    EXPECT_EQ(thrown<InputError>([&] { return parse(later, read_tables_json, fabric); }),
              "file:2: version: this ibweave reads format versions 1 to 1, not 2");
}

TEST_F(StoredFiles, BadGroupsGetThePlaceAndTheCause) {
    EXPECT_THAT(groups_error("{\"members\": [\n\"2\",\n\"nobody\"]}"),
                HasSubstr("file:4: groups[0].members[1]: no port has"));
    EXPECT_THAT(groups_error(R"({"members": [], "mlid": 5})"),
                HasSubstr("file:2: groups[0].mlid: \"5\" is not a multicast LID"));
    EXPECT_THAT(groups_error(
                    "{\"members\": [], \"mlid\": 49153},\n{\"members\": [], \"mlid\": \"0xC001\"}"),
                HasSubstr("file:3: groups[1].mlid: another group has this LID"));
    EXPECT_THAT(groups_error(R"({"member": []})"), HasSubstr("groups[0].member: unknown key"));
    EXPECT_THAT(groups_error("{}"), HasSubstr("the key \"members\" is missing"));
    EXPECT_THAT(groups_error(R"({"members": [], "members": "all"})"),
                HasSubstr("file:2: the key \"members\" is given twice"));
    EXPECT_THAT(groups_error(R"({"members": [true]})"), HasSubstr("not a JSON boolean"));
    EXPECT_THAT(groups_error(R"({"members": 7})"), HasSubstr("expected a list, not 7"));
    EXPECT_THAT(groups_error(R"({"members": [], "sl": 16})"), HasSubstr("up to 15, not 16"));
    EXPECT_THAT(groups_error(R"({"members": [], "mode": "fast"})"), HasSubstr("there is no mode"));
    EXPECT_THAT(groups_error(R"({"members": []},)"), HasSubstr("file:3: this is not JSON"));
    EXPECT_THAT(groups_error(std::string(100, '[')), HasSubstr("nested too deeply"));
}

TEST(PortNames, AnAmbiguousNameListsTheCandidates) {
    const Fabric fabric(parse(sample("oddities.topo"), read_topology));
    for (const std::string name : {"two ports", "0xc0"}) {
        const std::string groups = R"({"groups": [{"members": [")" + name + R"("]}]})";
        EXPECT_THAT(thrown<InputError>([&] {
                        return parse(groups, read_groups, fabric, fresh_lids(fabric, with_lmc(2)));
                    }),
                    AllOf(HasSubstr("ambiguous"), HasSubstr("0x00000000000000c1"),
                          HasSubstr("0x00000000000000c2")));
    }
}

TEST_F(StoredFiles, DumpsAreSpeltAsOpenSmSpellsThem) {
    const auto subnet = routed(mport(4, 2));
    EXPECT_THAT(
        written(write_lft_dump, subnet->fabric(), subnet->lids(), subnet->unicast().lfts, false),
        AllOf(::testing::StartsWith(
                  "Unicast lids [0-14] of switch Lid 9 guid 0x0200000001000000 ('L1-00000'):\n"
                  "0x0001 001 # Channel Adapter portguid 0x0200000000100001: 'node00000 HCA-1'\n"),
              HasSubstr("\n0x0009 000 # Switch portguid 0x0200000001000000: 'L1-00000'\n"),
              HasSubstr("\n14 lids dumped\n")));
    EXPECT_EQ(written(write_mcfdbs, fabric, Mfts{{Lid{0xC00A}, {{0, Port{1}}, {0, Port{26}}}}}),
              "\nSwitch 0x0200000001000000\nLID    : Out Port(s)\n0xC00A : 0x001  0x01A \n");
    EXPECT_EQ(written(write_guid2lid, LidRecords{{Guid{0xf1}, {Lid{256}, 4}}}),
              "0x00000000000000f1 0x0100 0x0103\n\n");
}

TEST_F(StoredFiles, BadDumpsGetTheLineAndTheCause) {
    const std::string heading =
        "Unicast lids [0-9] of switch Lid 1 guid 0x0200000001000000 ('x'):\n";
    EXPECT_THAT(lfts_error(heading + "0x0001\n"), HasSubstr("file:2: expected a LID and a port"));
    EXPECT_THAT(lfts_error(heading + "0xc001 001\n"),
                HasSubstr("file:2: 0xc001 is not a unicast LID"));
    EXPECT_THAT(lfts_error(heading + "0x0001 001\n0x0001 002\n9 lids dumped\n"),
                HasSubstr("file:3: LID 0x0001 has two"));
    EXPECT_THAT(lfts_error(heading + "0x0001 001\n" + heading),
                HasSubstr("file:3: switch 0x0200000001000000 has a second"));
    EXPECT_THAT(lfts_error("0x0001 001\n"), HasSubstr("file:1: this entry comes before"));
    EXPECT_THAT(thrown<InputError>(
                    [&] { return parse("Switch 0x1\n0xC001 : 0x001\n", read_mcfdbs, fabric); }),
                HasSubstr("no mask of any switch of this fabric"));
    EXPECT_THAT(lfts_error(""), HasSubstr("no LFT"));
    EXPECT_THAT(thrown<InputError>(
                    [&] { return parse("Switch 0x1\n0xC001 : 0x1FF\n", read_mcfdbs, fabric); }),
                HasSubstr("file:2: expected a port"));
    EXPECT_THAT(thrown<InputError>([] { return parse("0x1 0x2 0x2\n\n0x2 0x4\n", read_guid2lid); }),
                HasSubstr("file:3: expected"));
}

TEST(TableFiles, WithoutCommentsTheLidsAreTheFabrics) {
    const Fabric fabric(parse(sample("oddities.topo"), read_topology));
    const LftDump dump = parse(
        "Unicast lids [0-9] of switch Lid 1 guid 0xa0 ('x'):\n0x0009 003\n0x0002 003 # portguid "
        "0xc2\n",
        read_lft_dump, fabric, LidRecords{});
    EXPECT_EQ(dump.lids.owner(Lid{9}), fabric.find_endpoint(Guid{0xc1}));
    EXPECT_EQ(dump.lids.owner(Lid{2}), fabric.find_endpoint(Guid{0xc2}));
    EXPECT_EQ(dump.lids.block(fabric.management_endpoint(1)).size, 0U);
    EXPECT_EQ(dump.lfts.entry(0, Lid{9}), Port{3});
}

TEST(TableFiles, WhatIsWrittenReadsBackTheSame) {
    check_property(40, [] {
        const Inventory inventory = draw_fabric();
        const auto subnet = routed(inventory, with_lmc(draw(0U, 2U)));
        const Fabric& fabric = subnet->fabric();
        const Group group = draw_group(fabric, first_multicast_lid + 7);
        if (route_group(*subnet, group).empty())
            subnet->controller.rollout()->trees().router().drop_unless([](Lid) { return false; });

        const LftDump dump = parse(written(write_lft_dump, fabric, subnet->lids(),
                                           subnet->unicast().lfts, draw(0, 1) == 1),
                                   read_lft_dump, fabric, LidRecords{});
        EXPECT_TRUE(dump.lids == subnet->lids());
        EXPECT_TRUE(dump.lfts == subnet->unicast().lfts);
        EXPECT_TRUE(parse(written(write_mcfdbs, fabric, subnet->mfts()), read_mcfdbs, fabric) ==
                    subnet->mfts());
        const RunRecord record{"tree",
                               1,
                               inverse_permutation(subnet->unicast().rank),
                               subnet->unicast().path_selection,
                               {on_its_own_lid(group, 0)}};
        EXPECT_TRUE(parse(written(write_tables_json, fabric, record), read_tables_json, fabric) ==
                    record);
    });
}

TEST(OutputDirectory, AFailureLeavesItAsItWas) {
    const Scratch scratch;
    scratch.write("first", "old");
    scratch.write("notes", "mine");
    std::vector<OutputFile> files{
        {"first", [](std::ostream& output) { output << "new"; }},
        {"second", [](std::ostream& output) { output.setstate(std::ios::badbit); }}};
    EXPECT_THAT(thrown<InputError>([&] { write_directory(scratch.path(), files); }),
                HasSubstr("cannot write"));
    EXPECT_EQ(scratch.read("first"), "old");
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch.path()), {}), 2);

    files.pop_back();
    write_directory(scratch.path(), files);
    EXPECT_EQ(scratch.read("first"), "new");
    EXPECT_EQ(scratch.read("notes"), "mine");
}

TEST(OutputDirectoryDeathTest, AKillWhileWritingLeavesTheOldFilesWhole) {
    const Scratch scratch;
    scratch.write("first", "old");
    scratch.write("second", "old");
    const OutputFile whole{"first", [](std::ostream& output) { output << "new"; }};
    const OutputFile fatal{"second", [](std::ostream& output) {
                               output << "ne" << std::flush;
                               std::raise(SIGKILL);
                           }};
    const std::array both{whole, fatal};
    const ::testing::KilledBySignal killed(SIGKILL);
    EXPECT_EXIT(write_directory(scratch.path(), both), killed, "");
    EXPECT_EXIT(write_file(scratch.path(), fatal), killed, "");
    EXPECT_EQ(scratch.read("first"), "old");
    EXPECT_EQ(scratch.read("second"), "old");

    write_file(scratch.path(), whole);
    EXPECT_EQ(scratch.read("first"), "new");
}

TEST(OutputDirectory, TheRenamesOfAKilledRunAreFinishedBeforeAnyUse) {
    for (const auto use : {DirectoryLock::Use::Reading, DirectoryLock::Use::Writing}) {
        const Scratch scratch;
        scratch.write(".ibweave.journal", "version 1\n77\nfirst\nsecond\n");
        scratch.write("first", "new");
        scratch.write("second", "old");
        scratch.write(".second.77.new", "new");
        const DirectoryLock lock(scratch.path(), use);
        EXPECT_EQ(scratch.read("first") + scratch.read("second"), "newnew");
        EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch.path()), {}), 2);
    }
}

TEST(OutputDirectory, OnlyTheInterimFilesOfDeadWritersAreRemoved) {
    const Scratch scratch;
    PendingFile alive(scratch.path() / "first", "5");
    alive.give_interim_name();
    for (const char* name : {".first.77.new", ".first.mine.new", ".other.77.new"})
        scratch.write(name, "left");
    write_file(scratch.path(), {"first", [](std::ostream& output) { output << "new"; }});
    Words names;
    for (const auto& file : std::filesystem::directory_iterator(scratch.path()))
        names.push_back(file.path().filename());
    EXPECT_THAT(names, ::testing::UnorderedElementsAre("first", ".first.5.new", ".first.mine.new",
                                                       ".other.77.new"));
}

}  // namespace ibweave::testing
