#include "command/fixture.hpp"
#include "harness/text.hpp"

namespace ibweave::testing {

namespace {

class Page : public Command {
protected:
    /// The document as its script leaves it in Chromium, without the script and its data.
    std::string open(const std::string& query) const {
        const Outcome outcome =
            run(scratch, {"chromium", "--headless", "--no-sandbox", "--disable-gpu",
                          "--disable-background-networking", "--no-proxy-server",
                          "--host-resolver-rules=MAP * ~NOTFOUND", "--user-data-dir=profile",
                          "--virtual-time-budget=60000", "--dump-dom",
                          "file://" + (scratch.path() / "page.html").string() + "#" + query});
        std::string document = outcome.output.substr(0, outcome.output.find("<script id=\"data\""));
        EXPECT_THAT(document, HasSubstr("data-drawn-after")) << outcome.errors;
        return document;
    }

    std::string result_of(const std::string& query) const {
        const std::string document = open(query);
        const std::size_t start = document.find("<ol id=\"result\"");
        return document.substr(start, document.find("</ol>") - start);
    }
};

TEST_F(Page, ShowsTheRouteThatTraceGives) {
    ASSERT_EQ(ibweave({"report", "fabric.topo", "--tables", ".", "--out", "page.html"}).status, 0);
    const auto hops =
        json_of({"trace", "fabric.topo", "--tables", ".", "node00000", "node00007"})["hops"];
    const std::string result = result_of("from=node00000&to=node00007");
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
}

TEST_F(Page, FindsHostsAndTrees) {
    ASSERT_EQ(
        ibweave({"report", "fabric.topo", "--groups", "groups.json", "--out", "page.html"}).status,
        0);
    EXPECT_THAT(result_of("from=NODE00003"), HasSubstr("on L1-00001 port 2"));
    EXPECT_THAT(result_of("tree=job-17"), HasSubstr("job-17: 2 host ports"));
    EXPECT_THAT(result_of("from=node&to=node00001"), HasSubstr("ambiguous"));
}

TEST_F(Page, DescriptionsStayText) {
    const std::string markup = "</script><img src=x><!--<b>&amp;";
    generate("whole.topo", {"mport", "8", "2"});
    generate("worn.topo", {"mport", "8", "2", "--dead-links", "1"});
    scratch.write("worn.topo", replaced(scratch.read("worn.topo"), "L1-", markup));
    ASSERT_EQ(ibweave({"route", "whole.topo", "--out", "old"}).status, 0);
    ASSERT_EQ(ibweave({"report", "worn.topo", "--tables", "old", "--out", "page.html"}).status, 1);
    EXPECT_THAT(scratch.read("page.html"), Not(HasSubstr("<img")));
    EXPECT_THAT(open("finding=0"), AllOf(HasSubstr("dead end"), HasSubstr("short of uplinks: 1"),
                                         HasSubstr("No loads")));
    EXPECT_THAT(result_of("finding=0"),
                HasSubstr("&lt;/script&gt;&lt;img src=x&gt;&lt;!--&lt;b&gt;&amp;amp;"));
}

}  // namespace

}  // namespace ibweave::testing
