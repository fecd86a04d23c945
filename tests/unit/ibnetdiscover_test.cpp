#include "formats/topology/ibnetdiscover.hpp"

#include <sstream>

#include "formats/topology/topology_file.hpp"
#include "harness/expectations.hpp"
#include "harness/fabrics.hpp"
#include "harness/property.hpp"
#include "harness/text.hpp"
#include "support/errors.hpp"

namespace ibweave::testing {

namespace {

Fabric read_dump(const std::string& text) {
    std::istringstream input(text);
    return Fabric(read_topology(input, "dump"));
}

std::string complaint(const std::string& text) {
    return thrown<InputError>([&] { return read_dump(text); });
}

std::string odd_dump() {
    return sample("oddities.topo");
}

}  // namespace

TEST(Ibnetdiscover, ReadsEveryKindOfNodeAndCable) {
    const Fabric fabric = read_dump(odd_dump());
    ASSERT_EQ(fabric.switch_count(), 2U);
    EXPECT_EQ(fabric.host_count(), 3U);

    const Switch& edge = fabric.switches()[0];
    EXPECT_EQ(edge.description, R"(edge #1 "lid 9" [2])");
    EXPECT_EQ(edge.guid, Guid{0xa0});
    EXPECT_EQ(edge.port_guid, Guid{0xa1});
    EXPECT_EQ(edge.lid, Lid{1});
    EXPECT_TRUE(edge.enhanced_port_zero);
    EXPECT_EQ(to_string(fabric.links_of(0)[1].rate), "4xXDR");
    EXPECT_EQ(to_string(fabric.links_of(0)[2].rate), "1xSDR");
    EXPECT_EQ(fabric.links_of(0)[4].peer_switch, 0U);

    const auto port = [&](std::uint64_t guid) {
        return fabric.endpoints()[fabric.find_endpoint(Guid{guid}).value()];
    };
    EXPECT_EQ(port(0xc1).lid, Lid{8});
    EXPECT_EQ(port(0xc1).lmc, 2U);
    EXPECT_EQ(port(0xc2).lid, Lid{65535});
    EXPECT_EQ(port(0xc2).attached_switch, 1U);
    EXPECT_EQ(port(0xc2).node_port, Port{2});
    EXPECT_EQ(port(0xd1).kind, EndpointKind::Router);
    EXPECT_EQ(port(0xe1).kind, EndpointKind::Aggregator);
}

TEST(Ibnetdiscover, PastedAndSavedFormsGiveTheSameFabric) {
    const std::string clean = odd_dump();
    const std::vector<std::string> forms{
        replaced(clean, "\n", "\r\n"),
        replaced(clean, "\n", "\r\r\n"),
        replaced(clean, "\t", ""),
        replaced(clean, "\t", "\xC2\xA0 "),
        replaced(clean, "\n", "  \n    "),
        "\xEF\xBB\xBF[root@head ~]# ibnetdiscover\n" + clean + "[root@head ~]# ",
        replaced(clean, "\nvendid", "\nibwarn: [42] mad_rpc: failed\nCan't open port\nvendid"),
        replaced(replaced(clean, "[3]\t", "[3][ext 7]\t"), "4xHDR", "4xHDR s=4 w=2 v=4"),
        clean.substr(0, clean.size() - 1)};
    for (const std::string& form : forms)
        EXPECT_EQ(dump_of(read_dump(form)), dump_of(read_dump(clean))) << form;
}

TEST(Ibnetdiscover, NoTruncationPassesForAFabric) {
    const std::string whole = odd_dump();
    for (std::size_t length = 0; length + 1 < whole.size(); ++length) {
        ASSERT_THAT(complaint(whole.substr(0, length)), ::testing::ContainsRegex("^dump:[0-9]+: "))
            << length;
    }
}

TEST(Ibnetdiscover, NamesTheLineAndTheCause) {
    const auto after = [](const std::string& from, const std::string& to) {
        return complaint(replaced(odd_dump(), from, to));
    };
    EXPECT_THAT(after("[1]\t\"S-00000000000000b0\"[1]", "[1]\t\"S-00000000000000b0\"[2]"),
                AllOf(HasSubstr("dump:8: "), HasSubstr("ends disagree: on line 19")));
    EXPECT_THAT(after("[1](c1) \t\t", "[1](c9) \t\t"),
                AllOf(HasSubstr("dump:10: "), HasSubstr("another GUID")));
    EXPECT_THAT(
        after("(d1)", "(c1)"),
        HasSubstr("dump:31: duplicate port GUID 0x00000000000000c1, first used on line 26"));
    EXPECT_THAT(after("R-00000000000000d0", "R-00000000000000c0"),
                HasSubstr("dump:30: duplicate node GUID"));
    EXPECT_THAT(after("[41]\t", "[42]\t"),
                HasSubstr("dump:13: port 42 is not among ports 1 to 41"));
    EXPECT_THAT(after("[5]\t\"S", "[4]\t\"S"),
                HasSubstr("dump:12: port 4 is already listed on line 11"));
    EXPECT_THAT(after(" 2xHDR", "\n2xHDR"), HasSubstr("dump:10: the link's rate is missing"));
    EXPECT_THAT(after("lmc 2", "lmc 8"), HasSubstr("dump:26: LMC 8"));
    EXPECT_THAT(after("Switch\t41", "Switch\t300"),
                HasSubstr("dump:7: a node has at most 254 ports"));
    EXPECT_THAT(after("Switch\t8", "witch\t8"), HasSubstr("dump:18: this port belongs to no node"));
    EXPECT_THAT(complaint(std::string("\xFF\xFE#\0\n", 5)), HasSubstr("UTF-16"));
    EXPECT_THAT(after("\n", "\r"), HasSubstr("carriage returns alone"));
    EXPECT_THAT(complaint(std::string(100'000, 'x')), HasSubstr("dump:1: the line is longer"));
}

TEST(Ibnetdiscover, AnUnknownSpeedIsNoError) {
    EXPECT_FALSE(read_dump(replaced(odd_dump(), "XDR", "GDR")).links_of(0)[1].rate.known());
}

TEST(Ibnetdiscover, WhatIsWrittenReadsBackTheSame) {
    check_property(60, [] {
        const Fabric fabric(draw_fabric());
        const Fabric read_back = read_dump(dump_of(fabric));
        EXPECT_EQ(dump_of(read_back), dump_of(fabric));
        EXPECT_EQ(read_back.host_count(), fabric.host_count());
        EXPECT_TRUE(std::ranges::equal(read_back.links(), fabric.links(), {}, &Link::peer_switch,
                                       &Link::peer_switch));
    });
}

}  // namespace ibweave::testing
