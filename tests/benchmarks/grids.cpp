// Grids, whole and with one fault, under the plugin and under stock dor, in the real OpenSM under
// ibsim. Prints a Markdown table.

#include <fmt/format.h>

#include <iostream>

#include "benchmarks/timed_subnet.hpp"
#include "harness/fabrics.hpp"
#include "harness/sites.hpp"
#include "metrics/balance.hpp"
#include "verify/verifier.hpp"

namespace ibweave::testing {

namespace {

struct GridFault {
    std::string text;
    std::string at;    ///< A switch.
    std::string peer;  ///< The other end of the cable, or empty if the switch dies.
};

struct GridCase {
    Recipe recipe;
    std::vector<GridFault> faults;
};

/// dump_fts leaves out the last LID of a hypercube, which is a multiple of 64.
LftDump read_switches(const SimulatedSubnet& live, const Fabric& fabric) {
    live.client({IBWEAVE_COMMAND, "discover", "--out", "now.topo", "--lfts", "now.lfts"});
    std::istringstream input(live.scratch().read("now.lfts"));
    return read_lft_dump(input, "now.lfts", fabric);
}

struct Reading {
    explicit Reading(const SimulatedSubnet& live)
        : fabric(live.discover()), tables(read_switches(live, fabric)) {}

    Fabric fabric;
    LftDump tables;
};

struct GridFigures {
    std::uint64_t most_routes = 0;
    std::uint64_t changed = 0;
    std::uint64_t blanked = 0;
    bool is_sound = false;
};

GridFigures figures_of(const Reading& whole, const Reading& now) {
    const auto& [lids, lfts] = now.tables;
    GridFigures figures{
        .most_routes = measure_balance({now.fabric, lids}, lfts).most_routes,
        .is_sound = verify_lfts(now.fabric, lids, lfts, {}, Workers()).faults.empty()};
    for (SwitchIndex at = 0; at < now.fabric.switch_count(); ++at) {
        const SwitchIndex was = whole.fabric.find_switch(now.fabric.switches()[at].guid).value();
        for (Lid lid{1}; lid <= whole.tables.lfts.highest_lid(); lid = lid + 1)
            figures.changed += lfts.entry(at, lid) != whole.tables.lfts.entry(was, lid) ? 1 : 0;
    }
    return figures;
}

std::uint64_t entries_blanked_in(const std::string& log) {
    std::uint64_t sum = 0;
    const std::string mark = " entries blanked";
    for (std::size_t end = log.find(mark); end != std::string::npos; end = log.find(mark, end + 1))
        sum += std::stoull(log.substr(log.rfind(' ', end - 1), end));
    return sum;
}

/// As ibsim's commands name it.
std::string part_for(const Fabric& fabric, const GridFault& fault) {
    const SwitchIndex at = switch_named(fabric, fault.at);
    std::string name = fmt::format("\"S-{:016x}\"", number(fabric.switches()[at].guid));
    if (fault.peer.empty()) return name;
    const Link& cable = *std::ranges::find(fabric.links_of(at), switch_named(fabric, fault.peer),
                                           &Link::peer_switch);
    return fmt::format("{}[{}]", name, number(cable.port));
}

/// First for the whole grid, and then for each fault alone.
std::vector<GridFigures> run_engine(const GridCase& grid, const std::string& engine) {
    SimulatedSubnet live(dump_of(Fabric(generate_fabric(grid.recipe))));
    live.start_sm_and_wait({.engine = engine + ",no_fallback"});
    const Reading whole(live);
    std::vector found{figures_of(whole, whole)};
    for (const GridFault& fault : grid.faults) {
        const std::size_t logged = live.log().size();
        live.change("Unlink " + part_for(live.fabric(), fault));
        live.sweep();
        live.sweep();  // The first may have been the trap's, and already under way.
        found.push_back(figures_of(whole, Reading(live)));
        found.back().blanked = entries_blanked_in(live.log().substr(logged));
        if (&fault == &grid.faults.back()) break;
        live.change("ReLink " + part_for(live.fabric(), fault));
        live.sweep();
        live.sweep();
    }
    return found;
}

void print_rows(const GridCase& grid) {
    const std::vector<GridFigures> ours = run_engine(grid, "ibweave");
    const std::vector<GridFigures> stock = run_engine(grid, "dor");
    const auto sound = [](const GridFigures& figures) { return figures.is_sound ? "yes" : "no"; };
    for (std::size_t row = 0; row < ours.size(); ++row) {
        fmt::print("| `{}` | {} | {} | {} | {} | {} | {} | {} | {} |\n", command_for(grid.recipe),
                   row == 0 ? "none" : grid.faults[row - 1].text, ours[row].changed,
                   stock[row].changed, ours[row].blanked, ours[row].most_routes,
                   stock[row].most_routes, sound(ours[row]), sound(stock[row]));
    }
}

void print_grids() {
    fmt::print(
        "| Fabric | Loss | Entries changed | By stock `dor` | Blanked | Routes on the busiest link "
        "| Under stock `dor` | Sound | Under stock `dor` |\n"
        "|---|---|---|---|---|---|---|---|---|\n");
    const std::vector<GridCase> cases{
        {{"hypercube", {"7", "4"}},
         {{"a cable of the first dimension", "S-42", "S-43"},
          {"a cable of the last dimension", "S-42", "S-106"},
          {"a switch", "S-42"}}},
        {{"enhanced-cube", {"2,2,1,1,1,1", "4"}},
         {{"a single cable", "S-42", "S-46"}, {"a switch", "S-42"}}},
        {{"mesh", {"8,8", "4"}}, {{"a cable", "S-2-3", "S-2-4"}, {"a switch", "S-2-3"}}},
        {{"hyperx", {"8,8", "7"}}, {{"a cable", "S-2-3", "S-2-6"}}}};
    for (const GridCase& grid : cases) print_rows(grid);
}

}  // namespace

}  // namespace ibweave::testing

int main() try { ibweave::testing::print_grids(); } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
}
