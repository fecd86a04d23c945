#include "formats/config/guid_list.hpp"
#include "formats/tables/lft_dump.hpp"
#include "formats/tables/mcfdbs.hpp"
#include "formats/text/host_list.hpp"
#include "formats/topology/topology_file.hpp"
#include "harness/any_input.hpp"
#include "harness/expectations.hpp"
#include "harness/fabrics.hpp"
#include "harness/reference_fabrics.hpp"
#include "harness/text.hpp"
#include "harness/wiring.hpp"
#include "support/errors.hpp"

#include <filesystem>
#include <random>
#include <regex>
#include <sstream>

namespace ibweave::testing {

namespace {

// tests/samples/dialects holds what the real tools printed for one fabric under ibsim.

std::string dialect(const std::string& name) {
    return sample("dialects/" + name);
}

Fabric fabric_in(const std::string& text) {
    std::istringstream input(text);
    return Fabric(read_topology(input, "dump"));
}

Fabric fabric_at(const std::filesystem::path& path) {
    std::ifstream input(path);
    return Fabric(read_topology(input, path));
}

std::string as_pasted(const std::string& text) {
    return "\xEF\xBB\xBF[root@head ~]# cat dump\r\n\r\n" +
           replaced(replaced(text, "\n", " \r\n"), " ", "\xC2\xA0") + "[root@head ~]# ";
}

std::string refusal_of(const std::string& text) {
    return thrown<InputError>([&] { fabric_in(text); });
}

TEST(Dialects, IbdiagnetsDatabaseIsReadByTheNamesOfItsColumns) {
    const std::string text = dialect("ibdiagnet.db_csv");
    const Fabric fabric = fabric_in(text);
    EXPECT_THAT(wiring_of(fabric),
                ElementsAre(HasSubstr("port 0"), HasSubstr("b1) LID 4 port 1 at 4xNDR"),
                            HasSubstr("c2) LID 6 port 2 at 2xEDR")));
    EXPECT_EQ(fabric.switches()[0].description, "rack 1, top");
    EXPECT_THAT(
        wiring_of(fabric_in(replaced(replaced(text, "2052", "16777220"), "2048", "16777216"))),
        Contains(HasSubstr("4xXDR")));
    EXPECT_THAT(fabric.switches()[0].ports_without_peer, ElementsAre(Port{3}));
    EXPECT_EQ(wiring_of(fabric_in(as_pasted(replaced(text, "\n", ",,\n")))), wiring_of(fabric));
    EXPECT_THAT(refusal_of(text.substr(0, text.find("END_PORTS"))), HasSubstr("truncated"));
    EXPECT_THAT(refusal_of(replaced(text, "0x00000000000000b1", "1.77E+02")),
                HasSubstr("PortGuid is \"1.77E+02\", which is no number"));
}

TEST(Dialects, LabelsColoursAndMissingLidsChangeNoCable) {
    const std::string plain = dialect("ibnetdiscover.txt");
    const auto expected = wiring_of(fabric_in(plain));
    for (const char* label : {"$&(1/2/1)", "$&(7)", "$&(B21D0F0/0/0/1)"})
        EXPECT_EQ(wiring_of(fabric_in(std::regex_replace(plain, std::regex(R"(\[\d+\])"), label))),
                  expected)
            << label;
    EXPECT_EQ(wiring_of(fabric_in(replaced(plain, "lid", "\x1b[01;31m\x1b[Klid\x1b[m"))), expected);
    for (const auto& [pattern, instead] :
         {std::pair{R"( (base|enhanced) port 0.*)", ""}, {R"(lid \d+)", "lid -1"}}) {
        const Fabric fabric = fabric_in(std::regex_replace(plain, std::regex(pattern), instead));
        EXPECT_EQ(wiring_of(fabric).size(), expected.size());
        EXPECT_EQ(fabric.switches()[0].lid, no_lid);
    }
}

TEST(Dialects, LinkInfoMayListTheSwitchesOnlyOrAPortWithNoPeer) {
    const std::string all = dialect("iblinkinfo-l.txt");
    const std::string switches =
        std::regex_replace(all, std::regex(R"((^|\n)0x\w+ " *node[^\n]*)"), "");
    EXPECT_LT(switches.size(), all.size());
    EXPECT_EQ(wiring_of(fabric_in(switches)), wiring_of(fabric_in(all)));
    EXPECT_THAT(refusal_of(switches.substr(0, switches.rfind("\n0x") + 1)), HasSubstr("truncated"));
    const Fabric fabric = fabric_in(
        "Switch: 0xa0 edge:\n 1 1[ ] ==( 4X 25.78125 Gbps Active/ LinkUp)==> 2 1[ ] \"box\" ( )\n"
        " 1 2[ ] ==( 4X 25.78125 Gbps Active/ LinkUp)==> [ ] \"\" ( )\n"
        " 1 3[ ] ==( Down/ Polling)==> [ ] \"\" ( )\n"
        "CA: box:\n 0xb1 2 1[ ] ==( 4X 25.78125 Gbps Active/ LinkUp)==> 1 1[ ] \"edge\" ( )\n");
    EXPECT_THAT(fabric.switches()[0].ports_without_peer, ElementsAre(Port{2}));
}

TEST(Dialects, ARefusalNamesTheRealCause) {
    EXPECT_THAT(refusal_of("Switch 8 \"S-0002c90200xxxxxx\" # \"edge\" base port 0 lid 1 lmc 0\n"),
                HasSubstr("\"S-0002c90200xxxxxx\" is not hexadecimal"));
    EXPECT_THAT(refusal_of(replaced(dialect("iblinkinfo.txt"), "Switch:", "Switch")),
                HasSubstr("old iblinkinfo, which lacks the adapters' GUIDs"));
    EXPECT_THAT(refusal_of(replaced(dialect("opensm-subnet.lst"), "{ SW", "{ CA")),
                HasSubstr("call switches CA"));
    EXPECT_THAT(refusal_of("\"edge\", Mellanox, 0xa0, LID 1\n  #   : IB# : Sta\n"),
                HasSubstr("use the db_csv"));
    EXPECT_THAT(refusal_of(replaced(dialect("ibnetdiscover.txt"), " base port", "\nbase port")),
                HasSubstr("wrapped"));
}

TEST(Dialects, EveryTopologyFormatGivesTheSameWiring) {
    const auto expected = wiring_of(fabric_in(dialect("ibnetdiscover.txt")));
    EXPECT_EQ(expected.size(), 6 + 8 + 2 * 8);
    for (const char* name : {"ibnetdiscover.txt", "ibnetdiscover-g.txt", "ibnetdiscover-p.txt",
                             "iblinkinfo.txt", "iblinkinfo-l.txt", "opensm-subnet.lst"}) {
        EXPECT_EQ(wiring_of(fabric_in(dialect(name))), expected) << name;
        EXPECT_EQ(wiring_of(fabric_in(as_pasted(dialect(name)))), expected) << name;
    }
}

TEST(Dialects, HalfAFileIsRefused) {
    for (const char* name : {"ibnetdiscover-g.txt", "ibnetdiscover-p.txt", "iblinkinfo.txt",
                             "iblinkinfo-l.txt", "opensm-subnet.lst", "by-hand.net"}) {
        const std::string text = dialect(name);
        EXPECT_THAT(thrown<InputError>(
                        [&] { fabric_in(text.substr(0, text.rfind('\n', text.size() / 2) + 1)); }),
                    AllOf(HasSubstr("dump:"), HasSubstr("truncated")))
            << name;
    }
}

TEST(Dialects, EveryTableFormatGivesTheSameEntries) {
    const Fabric fabric = fabric_in(dialect("ibnetdiscover.txt"));
    const auto unicast = [&](const std::string& text) {
        std::istringstream input(text);
        return read_lft_dump(input, "tables", fabric).lfts;
    };
    const auto multicast = [&](const std::string& text) {
        std::istringstream input(text);
        return read_mcfdbs(input, "masks", fabric);
    };
    const std::string both = as_pasted(dialect("dump_fts.txt") + dialect("dump_fts-M.txt"));
    EXPECT_TRUE(unicast(dialect("opensm.fdbs")) == unicast(dialect("dump_fts.txt")));
    EXPECT_TRUE(unicast(both) == unicast(dialect("dump_fts.txt")));
    const Mfts masks = multicast(dialect("dump_fts-M.txt"));
    EXPECT_EQ(masks.at(Lid{0xC001}).size(), 2 + 2 * 2);
    EXPECT_EQ(multicast(dialect("dump_fts-M-n.txt")), masks);
    EXPECT_EQ(multicast(both), masks);
    EXPECT_THAT(
        thrown<InputError>([&] { multicast(replaced(dialect("dump_fts-M.txt"), "  ", " ")); }),
        HasSubstr("out of line"));
}

TEST(Dialects, LimitsGiveQuickRefusals) {
    EXPECT_THAT(thrown<InputError>([] { fabric_in(std::string(70'000, 'x')); }),
                HasSubstr("dump:1:"));
    std::string crowd;
    for (unsigned node = 0; node <= 200'000; ++node) crowd += fmt::format("Hca 1 \"n{}\"\n", node);
    EXPECT_THAT(thrown<InputError>([&] { fabric_in(crowd); }), HasSubstr("200000 nodes at most"));
    EXPECT_THAT(thrown<InputError>([] { expand_host_list("n[1-99999]m[1-99999]"); }),
                HasSubstr("100000 hosts at most"));
}

TEST(Dialects, HostListsExpandAsInSlurm) {
    EXPECT_THAT(expand_host_list("n[08-10,7],r[1-2]x[1-2]-ib,login"),
                ElementsAre("n08", "n09", "n10", "n7", "r1x1-ib", "r1x2-ib", "r2x1-ib", "r2x2-ib",
                            "login"));
    for (const char* bad : {"n[1-", "n[3-1]", "n[a]", "n[]"})
        EXPECT_THROW(expand_host_list(bad), InputError) << bad;
}

TEST(Dialects, ANameMapNamesNodes) {
    std::istringstream net(dialect("by-hand.net"));
    std::istringstream names("\xEF\xBB\xBF" + replaced(dialect("names.map"), "\n", "\r\n"));
    Inventory inventory = read_topology(net, "net");
    apply_site_lists({.names = read_guid_list(names, "map")}, inventory);
    EXPECT_EQ(inventory.switches.front().description, "rack 1");
    EXPECT_EQ(std::ranges::count(inventory.endpoints, "login", &Endpoint::description), 2);
}

TEST(Dialects, ProductionDumpsHaveTheirPublishedCounts) {
    for (const auto& [name, switches, hosts] :
         std::initializer_list<std::tuple<std::string, unsigned, unsigned>>{
             {"selene-compute-hdr.topo", 666, 3675},
             {"sat11-hdr-putty-log.topo", 400, 2328},
             {"mellanox-lab-small.topo", 2, 12},
             {"topograph-example.topo", 40, 542},
             {"loginoff-cluster.topo", 8, 145},
             {"psmn-x5.topo", 11, 89},
             {"avakas.ports", 25, 281},
             {"plafrim2.ports", 7, 96},
             {"gazelle.lst", 62, 3}}) {
        const auto path = reference_fabric("real/" + name);
        if (!path) GTEST_SKIP() << "the production dumps are absent";
        const Fabric fabric = fabric_at(*path);
        EXPECT_EQ(std::pair(fabric.switch_count(), fabric.host_count()), std::pair(switches, hosts))
            << name;
    }
}

TEST(Dialects, OtherSpellingsGiveTheSameRoutes) {
    const auto base = reference_fabric("cases/ft-base.topo");
    if (!base) GTEST_SKIP() << "the reference fabrics are absent";
    const auto tables_of = [](const std::filesystem::path& path) {
        return routed(inventory_of(fabric_at(path)), {.renumber = true})->unicast().lfts;
    };
    for (const std::string name : {"blank-lids", "pasted", "port-labels"})
        EXPECT_TRUE(tables_of(reference_fabric("dialects/ft-base-" + name + ".txt").value()) ==
                    tables_of(*base))
            << name;
}

/// The plain twin of the fuzzers: each sample is read by some reader, and no damage gives anything
/// but a result or a refusal.
TEST(Dialects, DamagedSamplesAreReadOrRefused) {
    std::vector<std::pair<std::string_view, std::string>> readable;
    for (const auto& file : std::filesystem::recursive_directory_iterator(IBWEAVE_SAMPLES)) {
        if (!file.is_regular_file()) continue;
        const std::string text = sample(file.path().lexically_relative(IBWEAVE_SAMPLES));
        for (const std::string_view family : reader_families) {
            if (text.empty() || try_readers(family, text) == 0) continue;
            readable.emplace_back(family, text);
        }
    }
    std::ranges::sort(readable);
    ASSERT_GE(readable.size(), 25);
    std::mt19937_64 random(1);
    for (int round = 0; round < 1500; ++round) {
        auto [family, text] = readable[random() % readable.size()];
        const std::size_t place = random() % text.size();
        text.replace(place, random() % 4, text.substr(random() % text.size(), random() % 8));
        EXPECT_NO_THROW(try_readers(family, text)) << text;
    }
}

}  // namespace

}  // namespace ibweave::testing
