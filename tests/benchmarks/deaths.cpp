// A switch dies while a repair is being written, and each loss takes as long as on hardware. How
// long is it until the hosts reach each other again without it?

#include <fmt/format.h>

#include <future>

#include "harness/fabrics.hpp"
#include "opensm/simulated_subnet.hpp"
#include "opensm/wire.hpp"
#include "verify/trace.hpp"

namespace ibweave::testing {

namespace {

constexpr int death_patience = 900;

struct Death {
    const char* victim;
    bool takes_links_down;  ///< Otherwise it only falls silent, and no trap tells of it.
    unsigned groups;
};

Fabric without_switch(Fabric fabric, SwitchIndex at) {
    for (const LinkIndex cable : cables_between_switches(fabric)) {
        if (fabric.links()[cable].owner == at || fabric.links()[cable].peer_switch == at)
            fabric = fabric.without_cable(cable);
    }
    return fabric;
}

void apply(const WireRecord& write, const Fabric& fabric, Lfts& lfts) {
    const std::optional<SwitchIndex> at = fabric.find_switch(Guid{write.node_guid});
    for (unsigned offset = 0; at && write.is_about_an_lft() && offset < lft_block_size; ++offset) {
        const auto lid = static_cast<Lid>(be32toh(write.smp.attr_mod) * lft_block_size + offset);
        if (lid <= lfts.highest_lid()) lfts.column(lid)[*at] = Port{write.smp.data[offset]};
    }
}

class DyingSubnet {
public:
    DyingSubnet(const std::string& dump, const std::string& engine, unsigned groups) : live_(dump) {
        std::filesystem::create_symlink("/dev/null", live_.scratch().path() / "wire");
        live_.start_sm_and_wait(
            {.extra = "sweep_interval 10\ntransaction_timeout 200\ntransaction_retries 3",
             .engine = engine + ",no_fallback",
             .plugins = engine == "ibweave" ? "ibweave" : "(null)",
             .environment = {"PRELOAD=" IBWEAVE_WIRE_RECORDER, "SIM_HOST=H-0200000000100000"}});
        fabric_.emplace(live_.discover());
        unsigned count = 0;
        for (const Group& group : random_groups(*fabric_, groups, 8))
            live_.request("join", fmt::format("ff12:7e57:ffff::{:x}", ++count), *fabric_,
                          group.receivers);
        for (int sweeps = 0; sweeps < 2; ++sweeps) live_.sweep();
        tables_.emplace(live_.read_unicast(*fabric_));
        std::filesystem::remove(live_.scratch().path() / "wire");
    }

    /// From the first write of a repair for the last top switch. The victim dies at the tenth.
    double seconds_to_recover(const Death& death) {
        const SwitchIndex lost = fabric_->switch_count() - 1;
        const SwitchIndex victim = switch_named(*fabric_, death.victim);
        live_.delay_losses(hardware_timeout);
        live_.make_sick(fabric_->switches()[victim].guid, Sickness::silent().from_lft_write(10));
        unlink(lost);
        eventually([&] { return writes().size() >= 9; });
        if (death.takes_links_down) unlink(victim);

        const Fabric rest = without_switch(without_switch(*fabric_, lost), victim);
        std::size_t played = 0;
        std::vector<WireRecord> so_far;
        const bool recovers = eventually(
            [&] {
                so_far = writes();
                if (played == so_far.size()) return false;
                for (; played < so_far.size(); ++played) apply(so_far[played], rest, tables_->lfts);
                return all_hosts_reach_each_other(rest, tables_->lids, tables_->lfts);
            },
            death_patience);
        if (!recovers) throw std::runtime_error("the hosts stay cut off");
        return std::chrono::duration<double>(so_far.back().time - so_far.front().time).count();
    }

private:
    void unlink(SwitchIndex at) {
        live_.change(fmt::format("Unlink \"S-{:016x}\"", number(fabric_->switches()[at].guid)));
    }

    std::vector<WireRecord> writes() const {
        std::vector<WireRecord> applied = applied_writes_in(live_.packets());
        std::erase_if(applied, [](const WireRecord& write) { return !write.is_about_an_lft(); });
        return applied;
    }

    SimulatedSubnet live_;
    std::optional<Fabric> fabric_;
    std::optional<LftDump> tables_;
};

/// updn spends its time waiting, so its runs are made side by side, after ours.
void compare(const std::string& dump, const std::vector<Death>& deaths) {
    const auto seconds_under = [&](const std::string& engine, const Death& death) {
        return DyingSubnet(dump, engine, death.groups).seconds_to_recover(death);
    };
    std::vector<double> ours(deaths.size());
    std::ranges::transform(deaths, ours.begin(), std::bind_front(seconds_under, "ibweave"));
    std::vector<std::future<double>> stock(deaths.size());
    std::ranges::transform(deaths, stock.begin(), [&](const Death& death) {
        return std::async(std::launch::async, seconds_under, "updn", death);
    });
    fmt::print(
        "| Switch | What it does | Groups | ibweave, s | updn, s | Ratio |\n"
        "|---|---|--:|--:|--:|--:|\n");
    for (std::size_t row = 0; row < deaths.size(); ++row) {
        const auto& [victim, takes_links_down, groups] = deaths[row];
        const double theirs = stock[row].get();
        fmt::print("| {} | {} | {} | {:.1f} | {:.1f} | {:.1f} |\n", victim,
                   takes_links_down ? "dies" : "falls silent", groups, ours[row], theirs,
                   theirs / ours[row]);
    }
}

}  // namespace

}  // namespace ibweave::testing

int main() try {
    using namespace ibweave::testing;
    // The SM's directed routes lead through the first switch, and not through the second.
    compare(generated({"mport", "8", "3"}), {{"L3-00000", true, 0},
                                             {"L3-00000", true, 40},
                                             {"L3-00000", false, 0},
                                             {"L2-00022", true, 0},
                                             {"L2-00022", true, 40},
                                             {"L2-00022", false, 0}});
} catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
}
