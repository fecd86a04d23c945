#include "browser/browser.hpp"
#include "command/fixture.hpp"
#include "harness/reference_fabrics.hpp"
#include "harness/text.hpp"

namespace ibweave::testing {

namespace {

using ::testing::ContainsRegex;
using ::testing::StartsWith;

/// Tests act by the mouse and the keys. They ask the script only where things are drawn.
class Page : public Command {
protected:
    void report(Words arguments, int status = 0) {
        arguments.insert(arguments.begin(), "report");
        arguments.insert(arguments.end(), {"--out", "page.html"});
        const Outcome outcome = ibweave(arguments);
        if (outcome.status != status) throw std::runtime_error(outcome.output + outcome.errors);
        browser.open();
    }

    void report_on(const Words& shape) {
        generate("shape.topo", shape);
        report({"shape.topo"});
    }

    std::string result_of(const std::string& query) {
        browser.open(query);
        return browser.text_of("#results");
    }

    std::string search(const std::string& from, const std::string& to = "") {
        browser.press("Escape");
        browser.click("[name=from]");
        browser.type(from);
        browser.press("Tab");
        browser.type(to);
        browser.press("Enter");
        return browser.text_of("#results");
    }

    /// `point` is an expression for something with an x and a y in the scene.
    Pixel place_of(const std::string& point) {
        const auto place = browser.evaluate(
            "(({ x, y }, box) => drawing.camera.toScreen(x, y).map((at, axis) => at + (axis ? "
            "box.top : box.left)))(" +
            point + ", drawing.viewport.getBoundingClientRect())");
        return {place[0], place[1]};
    }

    Pixel place_of_item(const std::string& label) {
        return place_of("drawing.scene.items.find(item => item.label === '" + label + "')");
    }

    Pixel place_of_bundle(const std::string& style) {
        return place_of(
            "(({ segments }) => (([x, y, farX, farY]) => ({ x: (x + farX) / 2, y: (y + farY) / 2 "
            "}))"
            "(segments[segments.length >> 1]))(drawing.scene.bundles.find(each => each.style === "
            "'" +
            style + "'))");
    }

    std::string closed_groups() {
        return browser.evaluate(
            "drawing.scene.items.filter(item => item.children).map(item => item.label).join()");
    }

    int cables_drawn_as(const std::string& style) {
        return browser.evaluate("drawing.scene.bundles.filter(each => each.style === '" + style +
                                "').flatMap(each => each.parts).length");
    }

    bool lit_switches_are_in_view() {
        return browser.shows("#viewport") &&
               browser.evaluate(
                   "(lit => lit.length > 0 && lit.every(item => !item.children && "
                   "drawing.camera.sees(...drawing.camera.toScreen(item.x, item.y))))"
                   "(drawing.scene.items.filter(item => item.isLit))");
    }

    void tab_to(const std::string& selector) {
        for (int presses = 0; presses < 100; ++presses) {
            browser.press("Tab");
            if (browser.evaluate("document.activeElement.matches('" + selector + "')")) return;
        }
        FAIL() << "Tab does not reach " << selector;
    }

    std::string saved(const std::string& tools, const std::string& name) {
        browser.click(tools + " .save");
        EXPECT_TRUE(eventually([&] { return !scratch.read(name).empty(); }));
        return scratch.read(name);
    }

    /// Two switches with a host each. The second has no entry for the first's host.
    void report_on_a_missing_entry() {
        scratch.write("two.topo", R"(Switch 4 "S-0000000000000a01" # "left" base port 0 lid 1 lmc 0
[1] "H-0000000000000b00"[1](b01) # "gpu00012 HCA-1" lid 3 4xEDR
[2] "S-0000000000000a02"[2] # "right" lid 2 4xEDR

Switch 4 "S-0000000000000a02" # "right" base port 0 lid 2 lmc 0
[1] "H-0000000000000c00"[1](c01) # "=store HCA-1" lid 12 4xEDR
[2] "S-0000000000000a01"[2] # "left" lid 1 4xEDR

Ca 1 "H-0000000000000b00" # "gpu00012 HCA-1"
[1](b01) "S-0000000000000a01"[1] # lid 3 lmc 0 "left" lid 1 4xEDR

Ca 1 "H-0000000000000c00" # "=store HCA-1"
[1](c01) "S-0000000000000a02"[1] # lid 12 lmc 0 "right" lid 2 4xEDR
)");
        scratch.write("two.lfts",
                      R"(Unicast lids [0-12] of switch Lid 1 guid 0x0000000000000a01 ('left'):
0x0001 000
0x0002 002
0x0003 001
0x000c 002
12 lids dumped
Unicast lids [0-12] of switch Lid 2 guid 0x0000000000000a02 ('right'):
0x0001 002
0x0002 000
0x000c 001
12 lids dumped
)");
        report({"two.topo", "--lfts", "two.lfts"}, 1);
    }

    Browser browser{scratch};
};

TEST_F(Page, SaysWhoseTablesAVerdictIsAbout) {
    report({"fabric.topo"});
    EXPECT_THAT(browser.text_of("#verdict"), StartsWith("The site's tables were not checked"));
    ASSERT_EQ(ibweave({"route", "fabric.topo", "--out", "now"}).status, 0);
    report({"fabric.topo", "--tables", "now/"});
    EXPECT_THAT(browser.text_of("#verdict"), StartsWith("The site's tables (now) are sound"));
    EXPECT_THAT(browser.text_of("#comparison"), HasSubstr("the same load on the busiest link"));
}

TEST_F(Page, ComparesInPercentOnAvakas) {
    const auto dump = reference_fabric("real/avakas.ports");
    const auto tables = reference_fabric("real/avakas.ibroute");
    if (!dump || !tables) GTEST_SKIP();
    report({*dump, "--lfts", *tables});
    EXPECT_THAT(browser.text_of("#comparison"),
                HasSubstr("19% less load on the busiest link (270 against 332, which is better)"));
    EXPECT_THAT(browser.text_of("#figures"), HasSubstr("lower\t332\t270\t19% better"));
    EXPECT_THAT(browser.text_of("#cables tbody tr"), StartsWith("332\t"));
    browser.click(place_of_item("L107"));
    EXPECT_THAT(browser.text_of("#results"), HasSubstr("slow link"));
}

TEST_F(Page, ShowsTheRouteThatTraceGives) {
    report({"fabric.topo", "--tables", "."});
    const auto hops =
        json_of({"trace", "fabric.topo", "--tables", ".", "node00000", "node00007"})["hops"];
    const std::string result = search("node00000", "node00007");
    std::size_t place = 0;
    for (const auto& hop : hops) {
        if (hop["from"]["description"].get<std::string>().starts_with("node")) continue;
        place = result.find(hop["from"]["description"].get<std::string>() + " port " +
                                hop["from"]["port"].dump() + " to " +
                                hop["to"]["description"].get<std::string>(),
                            place);
        ASSERT_NE(place, std::string::npos) << result;
    }
    EXPECT_GT(place, 0);
    EXPECT_THAT(result, Not(HasSubstr("lost")));
    EXPECT_TRUE(browser.shows("#result") && browser.shows("#search"));
    EXPECT_EQ(result_of("view=0&from=node00000&to=node00007&tree=&job="), result);
}

TEST_F(Page, FindsHostsAndTreesAndOffersCandidates) {
    report({"fabric.topo", "--groups", "groups.json"});
    EXPECT_THAT(result_of("from=NODE00003"), HasSubstr("on L1-00001 port 2"));
    EXPECT_THAT(result_of("tree=JOB-17"), HasSubstr("job-17: 2 host ports"));
    EXPECT_THAT(search("node", "node00001"), HasSubstr("ambiguous"));
    browser.click("#result li:nth-child(4) a");
    EXPECT_THAT(browser.text_of("#heading"), ContainsRegex("From node00003.* to node00001"));
    EXPECT_THAT(search("nobody"), HasSubstr("No host or switch matches nobody"));
    EXPECT_TRUE(browser.shows("#heading"));
}

TEST_F(Page, FindsLidsAndGuidsButPrefersNames) {
    report_on_a_missing_entry();
    EXPECT_THAT(search("00012"), HasSubstr("gpu00012"));
    EXPECT_THAT(search("12"), HasSubstr("=store"));
    EXPECT_THAT(search("2"), StartsWith("right, 0x0000000000000a02, LID 2"));
    EXPECT_THAT(search("0xB00"), HasSubstr("gpu00012"));
}

TEST_F(Page, SaysWhereAnEntryIsMissing) {
    report_on_a_missing_entry();
    EXPECT_THAT(browser.text_of("#verdict"), HasSubstr("(two.lfts) are FAULTY: dead end"));
    EXPECT_THAT(search("store", "gpu"), AllOf(HasSubstr("right has no entry for LID 3"),
                                              HasSubstr("lost"), Not(HasSubstr("255"))));
    EXPECT_THAT(search("gpu", "right"), AllOf(HasSubstr("right port 0"), Not(HasSubstr("lost"))));
    browser.click("#faults a");
    EXPECT_TRUE(lit_switches_are_in_view());
}

TEST_F(Page, LightsAJobWhoseNameStaysText) {
    scratch.write("jobs.json", R"({"jobs": [{"name": "<img>", "nodes": "node0000[0-5]"}]})");
    report({"fabric.topo", "--jobs", "jobs.json"});
    EXPECT_THAT(result_of("job=%3Cimg%3E"), HasSubstr("all-to-all 100%"));
    EXPECT_GT(cables_drawn_as("lit"), 0);
    EXPECT_THAT(result_of("job=%3Cb%3E"), HasSubstr("no job <b>"));
}

TEST_F(Page, DescriptionsStayText) {
    const std::string markup = "=</script><img src=x><!--<b>&amp;";
    generate("whole.topo", {"mport", "8", "2"});
    generate("worn.topo", {"mport", "8", "2", "--dead-links", "1"});
    scratch.write("worn.topo", replaced(scratch.read("worn.topo"), "L1-", markup));
    ASSERT_EQ(ibweave({"route", "whole.topo", "--out", "old"}).status, 0);
    report({"worn.topo", "--tables", "old"}, 1);
    EXPECT_THAT(scratch.read("page.html"), Not(HasSubstr("<img")));
    EXPECT_THAT(result_of("finding=0"), HasSubstr(markup));
    EXPECT_THAT(browser.text_of("body"), AllOf(HasSubstr("dead end"), HasSubstr("No loads")));
    EXPECT_EQ(browser.evaluate("document.images.length"), 0);
    EXPECT_THAT(saved("#cable-tools", "cables.csv"),
                AllOf(HasSubstr("'" + markup), Not(HasSubstr(",="))));
}

TEST_F(Page, OpensPodsAndRailsByClicks) {
    report_on({"rails", "4", "4", "4", "2", "2"});
    browser.click("#close-all");
    EXPECT_THAT(closed_groups(), HasSubstr("Rail HCA-1,Rail HCA-2,Rail HCA-3,Rail HCA-4"));
    report_on({"mport", "8", "3"});
    EXPECT_THAT(closed_groups(), ContainsRegex("Cores.*Pod 1,.*Pod 8$"));
    EXPECT_EQ(cables_drawn_as("even"), 128)
        << "a whole tree is calm, and its pods hide their cables";
    browser.click(place_of_item("Pod 2"));
    EXPECT_THAT(closed_groups(), HasSubstr("Pod 1,Pod 3"));
    EXPECT_EQ(cables_drawn_as("even"), 128 + 16);
    browser.click(place_of(
        "(({ x, y, height }) => ({ x, y: y - height / 2 + 3 }))(drawing.scene.frames[0])"));
    EXPECT_THAT(closed_groups(), HasSubstr("Pod 1,Pod 2"));
}

TEST_F(Page, GroupsChassisAndDragonflies) {
    report_on({"director", "36", "9", "2", "shifted", "1"});
    EXPECT_EQ(closed_groups(), "Chassis D0,Chassis D1,Leaves");
    const std::string sizes = "drawing.groups.map(group => group.members.length).join('')";
    report_on({"dragonfly", "4", "1", "2", "--scramble"});
    EXPECT_EQ(browser.evaluate(sizes), "444444444");
    report_on({"dragonfly+", "3", "3", "2", "2"});
    EXPECT_EQ(browser.evaluate(sizes), "6666666");
}

TEST_F(Page, DrawsAGridWithoutLongCables) {
    report_on({"torus", "5,5,5", "1", "--dead-links", "3", "--scramble"});
    EXPECT_THAT(browser.text_of("#size"), StartsWith("5x5x5 torus"));
    EXPECT_EQ(browser.evaluate("new Set(fabric.switches.map(({ x, y }) => `${x} ${y}`)).size"),
              125);
    EXPECT_EQ(browser.evaluate(
                  "Math.round(greatest(drawing.scene.bundles.flatMap(each => each.segments)"
                  ".map(([x, y, farX, farY]) => Math.hypot(farX - x, farY - y))) / layout.step)"),
              1);
}

TEST_F(Page, SlowAndMissingCablesStandOutAndCanBePointedAt) {
    generate("mesh.topo", {"mesh", "4,4", "1"});
    ASSERT_EQ(
        shell(
            R"(sed -i -E '0,/^\[[0-9]+\]\s+"S-[^(]*4xEDR/{/^\[[0-9]+\]\s+"S-/s/4xEDR/1xSDR/}' mesh.topo)")
            .status,
        0);
    report({"mesh.topo"});
    ASSERT_EQ(cables_drawn_as("slow"), 1);
    browser.point_at(place_of_bundle("slow"));
    EXPECT_THAT(browser.text_of("#pointed"), ContainsRegex("port . to .* port ., 1xSDR"));
    browser.click(place_of_bundle("slow"));
    EXPECT_THAT(browser.text_of("#results"), AllOf(HasSubstr("One cable"), HasSubstr("1xSDR")));

    // The page takes any finding with a peer, and no cable to it, for a missing cable.
    scratch.write(
        "page.html",
        replaced(
            scratch.read("page.html"), R"("findings":[)",
            R"("findings":[["new_kind","far corners",0,0,15],["new_kind","nowhere",null,0,null],)"));
    browser.open();
    browser.click(place_of_bundle("missing"));
    EXPECT_THAT(browser.text_of("#results"), HasSubstr("far corners"));
    EXPECT_THAT(result_of("finding=1"), HasSubstr("nowhere"));
}

TEST_F(Page, ZoomsAboutThePointerAndPans) {
    report_on({"mport", "8", "3"});
    const Pixel pod = place_of_item("Pod 3");
    const Pixel neighbour = place_of_item("Pod 4");
    browser.turn_wheel(pod, -200);
    EXPECT_NEAR(place_of_item("Pod 3").x, pod.x, 1);
    EXPECT_NEAR(place_of_item("Pod 3").y, pod.y, 1);
    EXPECT_GT(place_of_item("Pod 4").x, neighbour.x + 20);
    browser.drag(pod, {pod.x + 90, pod.y - 40});
    EXPECT_NEAR(place_of_item("Pod 3").x, pod.x + 90, 2);
    EXPECT_NEAR(place_of_item("Pod 3").y, pod.y - 40, 2);
}

TEST_F(Page, BringsACreditLoopIntoViewAtAnyZoom) {
    const auto dump = reference_fabric("real/gazelle.lst");
    const auto tables = reference_fabric("real/gazelle.fdbs");
    if (!dump || !tables) GTEST_SKIP();
    report({*dump, "--lfts", *tables}, 1);
    browser.click("#close-all");
    for (int round = 0; round < 2; ++round) {
        for (int step = 0; step < 5; ++step) browser.turn_wheel({450, 300}, -300);
        EXPECT_FALSE(lit_switches_are_in_view());
        browser.click("#faults a");
        EXPECT_TRUE(lit_switches_are_in_view());
        EXPECT_EQ(cables_drawn_as("lit"), 8);
    }
    EXPECT_EQ(browser.evaluate("new Set(fabric.switches.map(node => node.label)).size"), 62);
}

TEST_F(Page, NamesSortsCopiesAndSavesTheBusiestCables) {
    generate("worn.topo", {"mport", "8", "3", "--dead-links", "6"});
    const std::string most =
        json_of({"route", "worn.topo", "--out", "now"})["balance"]["max_routes_per_link"].dump();
    report({"worn.topo", "--tables", "now"});
    const std::string busiest = browser.text_of("#cables tbody tr");
    EXPECT_THAT(busiest,
                ContainsRegex("^" + most + "(\t[^\t]+\t[0-9]+\t0x[0-9a-f]{16}){2}\t4xEDR\t" + most +
                              "\t[0-9]+$"));
    const std::string file = saved("#cable-tools", "cables.csv");
    EXPECT_EQ(std::ranges::count(file, '\n'), 1 + 256 - 6);
    EXPECT_THAT(file, HasSubstr("Routes back\n" + replaced(busiest, "\t", ",")));
    browser.click("#cables tbody a");
    EXPECT_TRUE(lit_switches_are_in_view());
    EXPECT_EQ(cables_drawn_as("lit"), 1);
    browser.click("#cables th button");
    EXPECT_LT(std::stoi(browser.text_of("#cables td")), std::stoi(most));
    browser.click("#result-tools .copy");
    browser.click("[name=to]");
    browser.press("Paste");
    EXPECT_THAT(browser.evaluate("form.to.value").get<std::string>(), HasSubstr(most + " routes"));
}

TEST_F(Page, WorksByKeyboardAlone) {
    report_on({"mport", "8", "3"});
    tab_to("#viewport");
    const Pixel before = place_of_item("Pod 8");
    browser.press("ArrowLeft");
    EXPECT_NEAR(place_of_item("Pod 8").x, before.x + 80, 1);
    browser.press("+");
    EXPECT_GT(place_of_item("Pod 8").x, before.x + 160);
    browser.press("0");
    EXPECT_NEAR(place_of_item("Pod 8").x, before.x, 1);
    browser.press("p");
    EXPECT_THAT(browser.text_of("#pointed"), StartsWith("Pod 8: 8 switches"));
    for (const char* key : {"Enter", "n", "Enter"}) browser.press(key);
    EXPECT_EQ(cables_drawn_as("lit"), 4) << "the uplinks of the pod's first leaf";
    browser.type("/node00005");
    browser.press("Enter");
    tab_to("#result a:last-of-type");
    browser.press("Enter");
    EXPECT_THAT(browser.text_of("#results"), ContainsRegex("port . to node00005"));
    EXPECT_TRUE(lit_switches_are_in_view());
}

}  // namespace

}  // namespace ibweave::testing
