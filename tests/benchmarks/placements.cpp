// placements_benchmark [--out DIR] [DUMP...]: how much of the gain of job routes is left when the
// real slurmctld places the jobs. With --out it saves each placement, a job and its nodes to a
// line.
//
// Idea. With no slurmd, a job that ends never gives its nodes back. So each job is placed by a dry
// run, from which the busy nodes are excluded. After each history, some starts are made both in
// that way and with real allocations, and have to get the same nodes.

#include <fmt/ranges.h>

#include <fstream>
#include <sstream>

#include "demand/nodes.hpp"
#include "formats/text/host_list.hpp"
#include "formats/text/line_reader.hpp"
#include "formats/topology/topology_file.hpp"
#include "harness/scheduler.hpp"
#include "jobs/slurm_topology.hpp"
#include "opensm/private_slurm.hpp"
#include "topology/generate/recipe.hpp"

namespace ibweave::testing {

namespace {

constexpr unsigned steps_of_history = 400;
constexpr unsigned seed_count = 3;

/// Those that the Scheduler uses.
Words compute_nodes_of(const Fabric& fabric) {
    const Nodes nodes(fabric);
    std::map<std::size_t, Words> by_ports;
    for (const auto& [name, ports] : nodes.all()) by_ports[ports.size()].emplace_back(name);
    return std::ranges::max_element(by_ports, {},
                                    [](const auto& some) { return some.second.size(); })
        ->second;
}

/// The word that follows `lead` in what the command prints.
std::string word_after(const PrivateSlurm& slurm, const Words& command, const std::string& lead) {
    const Outcome outcome = slurm.client(command);
    const std::string text = outcome.errors + outcome.output;
    const std::size_t at = text.find(lead);
    if (outcome.status != 0 || at == std::string::npos)
        throw std::runtime_error(command[0] + " failed: " + text + slurm.log());
    std::string word;
    std::istringstream(text.substr(at + lead.size())) >> word;
    return word;
}

Words place(const PrivateSlurm& slurm, std::size_t size, const Words& busy) {
    Words command{"sbatch", "--test-only", "--wrap=true", fmt::format("--nodes={}", size)};
    if (!busy.empty()) command.push_back(fmt::format("--exclude={}", fmt::join(busy, ",")));
    return expand_host_list(word_after(slurm, command, " on nodes "));
}

/// With --immediate, salloc listens on no port.
Words allocate(const PrivateSlurm& slurm, const std::string& request) {
    const std::string job =
        word_after(slurm, {"salloc", "--immediate", "--no-shell", request}, "job allocation ");
    return expand_host_list(word_after(slurm, {"scontrol", "show", "job", job}, " NodeList="));
}

/// Every other job stays, and jobs of the others' sizes start in the gaps, the last one first.
void check_dry_runs(const PrivateSlurm& slurm, const JobList& list) {
    Words staying;
    for (std::size_t job = 0; job < list.jobs.size(); job += 2)
        std::ranges::copy(list.jobs[job].nodes, std::back_inserter(staying));
    Words busy = staying;
    std::vector<Words> foreseen;
    for (std::size_t pair = list.jobs.size() / 2; pair > 0; --pair) {
        foreseen.push_back(place(slurm, list.jobs[2 * pair - 1].nodes.size(), busy));
        std::ranges::copy(foreseen.back(), std::back_inserter(busy));
    }
    allocate(slurm, fmt::format("--nodelist={}", fmt::join(staying, ",")));
    for (const Words& nodes : foreseen) {
        if (allocate(slurm, fmt::format("--nodes={}", nodes.size())) != nodes)
            throw std::runtime_error("a real job gets other nodes than its dry run");
    }
}

/// The sizes of the jobs and the order of their ends are the Scheduler's, whoever places them.
JobList place_by_slurm(const Fabric& fabric, std::uint64_t seed, const std::string& topology) {
    const PrivateSlurm slurm(compute_nodes_of(fabric), topology);
    Scheduler history(fabric, seed);
    std::map<std::string, Words> placed;
    JobList running;
    for (unsigned step = 0; step < steps_of_history; ++step) {
        history.step();
        running = *history.jobs();
        Words busy;
        for (JobEntry& job : running.jobs) {
            // A job that starts is the last of the list.
            if (!placed.contains(job.name)) placed[job.name] = place(slurm, job.nodes.size(), busy);
            job.nodes = placed[job.name];
            std::ranges::copy(job.nodes, std::back_inserter(busy));
        }
    }
    check_dry_runs(slurm, running);
    return running;
}

JobList place_first_free(const Fabric& fabric, std::uint64_t seed) {
    Scheduler history(fabric, seed);
    history.run(steps_of_history);
    return *history.jobs();
}

/// That is not first-free: Slurm looks for the run of consecutive free nodes that fits best.
JobList place_without_topology(const Fabric& fabric, std::uint64_t seed) {
    return place_by_slurm(fabric, seed, "");
}

JobList place_with_topology(const Fabric& fabric, std::uint64_t seed) {
    std::ostringstream topology;
    write_slurm_topology(topology, fabric);
    return place_by_slurm(fabric, seed, topology.str());
}

struct Placing {
    const char* name;
    const char* in_words;
    JobList (*play)(const Fabric&, std::uint64_t);
};

constexpr std::array placings{Placing{"firstfree", "First free", place_first_free},
                              Placing{"notopology", "Slurm, no topology", place_without_topology},
                              Placing{"topology", "Slurm, `topology.conf`", place_with_topology}};

constexpr std::array pace_headings{"Without jobs: ring", "XOR", "Pairwise",
                                   "With jobs: ring",    "XOR", "Pairwise"};

std::vector<double> paces_of(const Fabric& fabric, const JobList& list) {
    std::vector<double> paces;
    for (const auto& jobs :
         {std::shared_ptr<const JobList>(), std::make_shared<const JobList>(list)}) {
        OfflineSubnet subnet({.jobs = jobs}, log_nothing);
        subnet.sweep(fabric);
        const Paces means = pace_under(subnet, list);
        paces.insert(paces.end(), {means[JobPattern::Ring], means[JobPattern::Xor],
                                   means[JobPattern::Pairwise]});
    }
    return paces;
}

void save(const JobList& list, const std::filesystem::path& file) {
    std::ofstream output(file);
    for (const JobEntry& job : list.jobs)
        output << fmt::format("job{} {}\n", job.name, fmt::join(job.nodes, ","));
    if (!output.flush()) throw std::runtime_error("cannot write " + file.string());
}

void compare_placings(const std::string& name, const Fabric& fabric,
                      const std::filesystem::path& directory) {
    for (const Placing& placing : placings) {
        std::array<double, pace_headings.size()> means{};
        for (unsigned seed = 1; seed <= seed_count; ++seed) {
            const JobList list = placing.play(fabric, seed);
            if (!directory.empty())
                save(list, directory / fmt::format("{}-{}-{}.txt", name, placing.name, seed));
            const std::vector<double> paces = paces_of(fabric, list);
            for (std::size_t column = 0; column < means.size(); ++column)
                means[column] += paces.at(column) / seed_count;
        }
        fmt::print("| {} | {} | {:.2f} |\n", name, placing.in_words, fmt::join(means, " | "));
        std::fflush(stdout);
    }
}

void compare_on(std::span<char*> arguments) {
    std::filesystem::path directory;
    if (arguments.size() > 1 && arguments[0] == std::string_view("--out")) {
        create_directories(directory = arguments[1]);
        arguments = arguments.subspan(2);
    }
    fmt::print("| Fabric | Placed by | {} |\n|---|---|", fmt::join(pace_headings, " | "));
    fmt::print("{}\n", fmt::join(Words(pace_headings.size(), "--:|"), ""));
    for (const std::filesystem::path dump : arguments)
        compare_placings(dump.stem(), Fabric(read_file(dump, read_topology)), directory);
    if (!arguments.empty()) return;
    const Recipe worn{"mport", {"36", "2"}, "4xEDR",
                      false,   0,           {.dead_links = 13, .dead_hosts = 20}};
    compare_placings("mport-36-2-worn", Fabric(generate_fabric(worn)), directory);
    compare_placings("mport-16-3", Fabric(generate_fabric({"mport", {"16", "3"}})), directory);
}

}  // namespace

}  // namespace ibweave::testing

int main(int count, char** arguments) {
    try {
        ibweave::testing::compare_on({arguments + 1, arguments + count});
    } catch (const std::exception& error) {
        fmt::print(stderr, "{}\n", error.what());
        return 1;
    }
}
