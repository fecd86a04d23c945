// From a jobs file to the traffic of a fabric, and from a fabric to Slurm's topology.

#include "formats/config/jobs_file.hpp"

#include <fmt/ranges.h>

#include <sstream>

#include "control/jobs_source.hpp"
#include "formats/text/line_reader.hpp"
#include "harness/expectations.hpp"
#include "harness/fabrics.hpp"
#include "harness/processes.hpp"
#include "harness/sites.hpp"
#include "jobs/slurm_topology.hpp"
#include "support/errors.hpp"
#include "topology/generate/recipe.hpp"

namespace ibweave::testing {

namespace {

JobList jobs_in(const std::string& text) {
    std::istringstream input(text);
    return read_jobs(input, "jobs.json");
}

Inventory pods_of_four_rails() {
    return generate_fabric({"rails", {"3", "8", "4", "4"}});
}

Endpoint& port_of(Inventory& inventory, std::string_view node, std::size_t rail) {
    const Fabric fabric(inventory);
    const Guid guid = fabric.endpoints()[Nodes(fabric).ports_of(node)[rail]].guid;
    return *std::ranges::find(inventory.endpoints, guid, &Endpoint::guid);
}

/// By name: what follows "Nodes=" or "Switches=".
std::multimap<std::string, std::string> children_in(const std::string& topology) {
    std::multimap<std::string, std::string> children;
    std::istringstream lines(topology);
    for (std::string line; std::getline(lines, line);) {
        if (line.starts_with('#')) continue;
        const std::size_t name = line.find('=') + 1;
        std::istringstream names(line.substr(line.rfind('=') + 1));
        for (std::string child; std::getline(names, child, ',');)
            children.emplace(line.substr(name, line.find(' ') - name), child);
    }
    return children;
}

std::string topology_of(const Fabric& fabric) {
    std::ostringstream text;
    write_slurm_topology(text, fabric);
    return text.str();
}

}  // namespace

TEST(JobsFile, OfVersionOneOpensWhole) {
    const JobList list = read_file(IBWEAVE_SAMPLES "/jobs-1/jobs.json", read_jobs);
    ASSERT_EQ(list.jobs.size(), 3U);
    EXPECT_EQ(list.jobs[0],
              (JobEntry{"4711", {"node00000", "node00001", "node00002", "node00009"}}));
    EXPECT_EQ(list.jobs[1].weight, 4);
    EXPECT_THAT(list.jobs[1].strides, ElementsAre(1, 4));
    EXPECT_THAT(list.jobs[2].flows, ElementsAre(std::pair(0U, 1U), std::pair(0U, 2U)));
    EXPECT_EQ(list.storage.size(), 4U);
}

TEST(JobsFile, NamesTheLineAndTheCauseOfAFault) {
    for (const auto& [job, cause] :
         {std::pair{R"({"name": "a"})", "nodes"},
          {R"({"nodes": "a", "wieght": 1})", "wieght"},
          {R"({"nodes": "a[3-"})", "jobs[0].nodes"},
          {R"({"nodes": "a", "strides": [0]})", "at least 1"},
          {R"({"nodes": "a,b", "flows": [[0, 2]]})", "flows[0][1]"},
          {R"({"nodes": "a,b", "flows": [[0, 1]], "strides": [1]})", "either"},
          {R"({"nodes": ["a[1-99999]", "b[1-99999]", "c[1-9]"]})", "200000 nodes"}}) {
        const std::string text = std::string("{\"jobs\": [\n") + job + "]}";
        EXPECT_THAT(thrown<InputError>([&] { jobs_in(text); }),
                    AllOf(HasSubstr("jobs.json:2"), HasSubstr(cause)));
    }
    EXPECT_THAT(thrown<InputError>([] { jobs_in(R"({"version": 2, "new": 1})"); }),
                HasSubstr("version"));
}

TEST(JobsFile, RepeatsOfALongListCountTowardsALimit) {
    std::string text = R"({"jobs": [{"nodes": [)";
    for (int repeats = 0; repeats < 10'000; ++repeats) text += R"("n[1-99999]", )";
    EXPECT_THAT(thrown<InputError>([&] { jobs_in(text + R"("n1"]}]})"); }),
                AllOf(HasSubstr("jobs[0].nodes[20]"), HasSubstr("2000000 names")));
}

TEST(JobsFile, JobsMayShareNodesOnlySoFar) {
    const auto read_copies = [](int count, const std::string& nodes) {
        const std::vector jobs(count, R"({"nodes": ")" + nodes + "\"}");
        return jobs_in(fmt::format(R"({{"jobs": [{}]}})", fmt::join(jobs, ","))).jobs.size();
    };
    EXPECT_EQ(read_copies(21, "n[1-1000]"), 21U);
    EXPECT_THAT(thrown<InputError>([&] { read_copies(22, "n[1-1000]"); }),
                HasSubstr("20000000 pairs"));
    EXPECT_EQ(read_copies(256, "a,b"), 256U);
    EXPECT_THAT(thrown<InputError>([&] { read_copies(257, "a,b"); }), HasSubstr("256 jobs"));
    EXPECT_EQ(read_copies(1000, "a"), 1000U);
}

TEST(Rails, JoinTheSameAdapterOfEachNodeEvenIfOneIsDown) {
    Inventory inventory = pods_of_four_rails();
    port_of(inventory, "node00009", 1).description = "gone";
    const Fabric fabric(std::move(inventory));
    const Job job = find_jobs(fabric, {{job_on("j", "node000[07-10],nowhere")}}).at(0);
    EXPECT_THAT(job.warnings, ElementsAre(HasSubstr("not in the fabric: \"nowhere\""),
                                          HasSubstr("fewer than 4 ports up: \"node00009\"")));
    EXPECT_EQ(job.node_count, 4U);
    EXPECT_EQ(job.flows.size(), 15U);
    for (const Flow& flow : job.flows)
        EXPECT_EQ(label_of(fabric.endpoints()[flow.source]),
                  label_of(fabric.endpoints()[flow.destination]));
}

TEST(Rails, TakeANodeOnceThoughItHasTwoSpellings) {
    const Fabric fabric(pods_of_four_rails());
    const Job job = find_jobs(fabric, {{job_on("j", "node00007,node00007.site,node00008")}}).at(0);
    EXPECT_THAT(job.warnings, ElementsAre(HasSubstr("another name too: \"node00007.site\"")));
    EXPECT_EQ(job.node_count, 2U);
    EXPECT_EQ(job.flows.size(), 8U);
}

TEST(Rails, TwoSwappedAdaptersAreFound) {
    const auto misplaced = [](Inventory inventory) {
        const Fabric fabric(std::move(inventory));
        std::vector<std::string> nodes;
        for (const MisplacedAdapter& adapter : find_adapters_on_wrong_rails(fabric, Nodes(fabric)))
            nodes.emplace_back(node_name(fabric.endpoints()[adapter.port]));
        return nodes;
    };
    Inventory inventory = pods_of_four_rails();
    EXPECT_THAT(misplaced(inventory), IsEmpty());
    std::swap(port_of(inventory, "node00005", 0).description,
              port_of(inventory, "node00005", 2).description);
    EXPECT_THAT(misplaced(inventory), ElementsAre("node00005", "node00005"));

    Inventory without_rails = mport(8, 2);
    for (unsigned port = 0; Endpoint & host : without_rails.endpoints) {
        host.description = fmt::format("n{} mlx5_{}", port / 3, port % 3);
        ++port;
    }
    EXPECT_THAT(misplaced(without_rails), IsEmpty());
}

TEST(JobsSource, CallsForASweepOnlyIfTablesCanTell) {
    const Scratch scratch;
    const std::string path = scratch.path() / "jobs";
    StatusBoard board("test");
    std::vector<Notice> notices;
    JobsSource source(board, [&](Notice notice, const std::string&) {
        if (notice != Notice::Information) notices.push_back(notice);
    });
    const auto calls_after = [&](const std::string& text) {
        scratch.write("next", text);
        std::filesystem::rename(scratch.path() / "next", path);
        bool calls = false;
        EXPECT_TRUE(eventually([&] {
            calls = source.calls_for_a_sweep();
            return calls || board.status().jobs_time == stamp_of(path).changed;
        }));
        return calls;
    };
    const auto list_in_force = [&] {
        Intent intent;
        std::vector<std::string> causes;
        source.apply(intent, causes);
        return intent.settings.jobs;
    };
    const std::string wide = R"({"jobs": [{"name": "1", "nodes": "node000[03-04]"})";
    scratch.write("jobs", wide + "]}");
    source.follow(path);
    ASSERT_TRUE(eventually([&] { return list_in_force() != nullptr; }));
    source.confirm(std::make_shared<const Fabric>(mport(8, 2)));
    EXPECT_FALSE(calls_after(wide + R"(, {"nodes": "node000[08-11]"}]})"));
    EXPECT_TRUE(calls_after("{}"));
    EXPECT_TRUE(calls_after(wide + R"(, {"nodes": "node000[8-12]"}]})"));
    const JobList good = *list_in_force();
    EXPECT_TRUE(calls_after(wide));
    EXPECT_EQ(*list_in_force(), good);
    EXPECT_THAT(notices, ElementsAre(Notice::JobsRefused));
}

TEST(SlurmTopology, JoinsTheSwitchesAboveTheSameLeaves) {
    const auto children = children_in(topology_of(Fabric(mport(4, 3))));
    EXPECT_EQ(children.count("leaf8"), 2U);
    EXPECT_EQ(children.count("group4"), 2U);
    EXPECT_EQ(children.count("group5"), 4U);
    EXPECT_EQ(children.size(), 16U + 8 + 4);
}

TEST(SlurmTopology, IsOneTreeWithEachNodeOnce) {
    for (std::uint64_t seed = 0; seed < 40; ++seed) {
        const SiteFabric site = draw_site(seed, 200);
        const Fabric fabric(site.inventory);
        std::set<std::string> roots;
        std::multiset<std::string> placed;
        for (const auto& [parent, child] : children_in(topology_of(fabric))) {
            roots.insert(parent);
            placed.insert(child);
        }
        std::erase_if(roots, [&](const std::string& name) { return placed.count(name) == 1; });
        EXPECT_EQ(roots.size(), 1U) << site.command;
        const Nodes nodes(fabric);
        for (const auto& [name, ports] : nodes.all())
            EXPECT_EQ(placed.count(std::string(name)), 1U) << site.command;
    }
}

TEST(SlurmTopology, LeavesOutNamesThatSlurmWouldMisread) {
    Inventory inventory = mport(4, 2);
    inventory.endpoints[0].description = "a,b HCA-1";
    inventory.endpoints[1].description = "MT4123 ConnectX6 Mellanox Technologies";
    inventory.endpoints[2].description = "gpu7.example.org mlx5_0";
    for (Switch& each : inventory.switches) each.description = "x\nSwitchName=planted";
    const std::string text = topology_of(Fabric(std::move(inventory)));
    EXPECT_THAT(text, AllOf(Not(HasSubstr("a,b")), Not(HasSubstr("MT4123")), HasSubstr("=gpu7,"),
                            Not(HasSubstr("\nSwitchName=planted"))));
}

}  // namespace ibweave::testing
