#include "opensm/chaos/steps.hpp"

#include <iostream>

#include "control/watched_file.hpp"
#include "formats/state/state_file.hpp"
#include "opensm/status_fixture.hpp"
#include "support/stopwatch.hpp"

namespace ibweave::testing {

namespace {

constexpr unsigned group_count = 4;

std::string describe(Sickness sickness) {
    constexpr std::array effects{"well", "silent", "deaf to", "mute on", "busy for"};
    constexpr std::array methods{"SMPs", "Gets", "Sets"};
    const std::map<std::uint8_t, const char*> attributes{{Sickness::any, "all"},
                                                         {Sickness::lft, "LFT"},
                                                         {Sickness::mft, "MFT"},
                                                         {Sickness::port_info, "PortInfo"}};
    if (sickness.effect == Sickness::Effect::Silent) return "silent";
    return fmt::format("{} {}% of {} {}", effects.at(number(sickness.effect)), sickness.percent,
                       attributes.at(sickness.attribute), methods.at(sickness.method));
}

}  // namespace

Chaos::Chaos(Site& site, unsigned seed, bool has_sick_switches)
    : site_(site),
      fabric_(site.fabric()),
      random_(seed),
      scheduler_(fabric_, seed),
      kinds_{{&Chaos::change_cabling, 14},       {&Chaos::change_two_parts, 4},
             {&Chaos::toggle_drain, 4},          {&Chaos::change_jobs, 2},
             {&Chaos::join_or_leave, 5},         {&Chaos::restart, 1},
             {&Chaos::kill_among_the_writes, 2}, {&Chaos::take_over, 1},
             {&Chaos::act_between_stages, 5}} {
    site.subnet.seed_losses(seed);
    if (!has_sick_switches) return;
    kinds_.insert(kinds_.end(), {{&Chaos::toggle_sickness, 7},
                                 {&Chaos::sicken_among_the_writes, 2},
                                 {&Chaos::lose_mads, 2}});
}

void Chaos::start() {
    story_ = "0:";
    site_.restart();
    for (unsigned group = 1; group <= group_count; ++group) request("join", group);
    site_.judge();
}

void Chaos::step() {
    story_ += fmt::format("\n{}:", ++steps_);
    std::vector<Kind> lots;
    for (const Kind& kind : kinds_) lots.insert(lots.end(), kind.weight, kind);
    Stopwatch stopwatch;
    (this->*any_of(lots).act)();
    site_.run();
    site_.judge();
    const double seconds = stopwatch.lap();
    if (seconds > 5)
        std::cout << fmt::format("This took {:.0f} s:{}", seconds,
                                 story_.substr(story_.rfind('\n')))
                  << std::endl;
}

void Chaos::end() {
    story_ += "\nend: everything returns and heals";
    while (!site_.sick().empty()) site_.heal(site_.sick().begin()->first);
    site_.pulled.clear();
    site_.off.clear();
    site_.rewire();
    site_.sweep("heavy");
    site_.judge();
}

std::string Chaos::name_of_cable(LinkIndex cable) const {
    const Link& link = fabric_.links()[cable];
    return fmt::format("{}:{}", name_of(link.owner), number(link.port));
}

SwitchIndex Chaos::any_switch_but_the_masters() {
    for (;;) {
        const SwitchIndex at = any_switch();
        if (at != site_.master().host().attached_switch) return at;
    }
}

void Chaos::change_cabling() {
    constexpr std::array changes{&Chaos::toggle_cable, &Chaos::toggle_cable,  &Chaos::toggle_cable,
                                 &Chaos::toggle_host,  &Chaos::toggle_switch, &Chaos::reboot};
    (this->*any_of(changes))();
    site_.pulled = dead_cables_;
    site_.pulled.insert(dead_hosts_.begin(), dead_hosts_.end());
    site_.rewire();
}

void Chaos::change_two_parts() {
    change_cabling();
    change_cabling();
}

void Chaos::act_between_stages() {
    change_two_parts();
    site_.run(Manager::Rest::AlsoBetweenStages);
    tell("and at the first pause");
    constexpr std::array acts{&Chaos::change_cabling, &Chaos::change_cabling, &Chaos::join_or_leave,
                              &Chaos::join_or_leave,  &Chaos::change_jobs,    &Chaos::restart};
    (this->*any_of(acts))();
}

void Chaos::toggle_cable() {
    const auto [cable, is_dead] = toggle(dead_cables_, any_of(cables_between_switches(fabric_)), 6);
    tell(fmt::format("cable {} {}", name_of_cable(cable), is_dead ? "dies" : "returns"));
}

void Chaos::toggle_host() {
    const std::vector<EndpointIndex> hosts = hosts_of(fabric_);
    const std::span without_sms = std::span(hosts).subspan(1, hosts.size() - 2);
    const auto [cable, is_dead] = toggle(dead_hosts_, fabric_.link_to(any_of(without_sms)), 4);
    tell(fmt::format("host at {} {}", name_of_cable(cable), is_dead ? "dies" : "returns"));
}

void Chaos::toggle_switch() {
    const auto [at, is_off] = toggle(site_.off, any_switch_but_the_masters(), 2);
    const bool is_empty = !is_off && below(2) == 0;
    tell(fmt::format("switch {} {}{}", name_of(at), is_off ? "dies" : "returns",
                     is_empty ? " empty" : ""));
    if (!is_empty) return;
    site_.off.insert(at);
    site_.reboot(at);
    site_.off.erase(at);
}

void Chaos::reboot() {
    const SwitchIndex at = any_switch_but_the_masters();
    tell(fmt::format("switch {} reboots", name_of(at)));
    site_.reboot(at);
}

Sickness Chaos::any_sickness() {
    return any_of(std::array{
        Sickness::silent(), Sickness::silent(), Sickness::silent(), Sickness::silent(),
        Sickness::deaf_to(Sickness::lft), Sickness::deaf_to(Sickness::lft),
        Sickness::deaf_to(Sickness::mft), Sickness::mute_on(Sickness::lft),
        Sickness::mute_on(Sickness::mft), Sickness::busy_for(Sickness::lft, Sickness::sets),
        Sickness::busy_for(Sickness::mft, Sickness::sets), Sickness::busy_for(Sickness::mft)});
}

void Chaos::toggle_sickness() {
    if (below(2) < site_.sick().size()) {
        const SwitchIndex at = any_of(site_.sick()).first;
        tell(name_of(at) + " heals");
        site_.heal(at);
        site_.sweep("heavy");
        return;
    }
    const SwitchIndex at = any_switch();
    if (site_.sick().contains(at)) return;
    const Sickness sickness = any_sickness();
    tell(fmt::format("{} is {}", name_of(at), describe(sickness)));
    site_.make_sick(at, sickness);
    if (below(2) == 0) change_cabling();
}

void Chaos::sicken_among_the_writes() {
    const SwitchIndex at = any_switch();
    if (site_.sick().size() >= 2 || site_.sick().contains(at)) return toggle_sickness();
    const Sickness sickness = any_sickness();
    const unsigned write = 1 + below(12);
    tell(fmt::format("{} is {} from LFT write {}", name_of(at), describe(sickness), write));
    site_.make_sick(at, sickness.from_lft_write(write));
    change_cabling();
    site_.run();
    site_.make_sick(at, sickness);
}

void Chaos::lose_mads() {
    std::set<SwitchIndex> lossy{any_switch(), any_switch(), any_switch()};
    std::erase_if(lossy, [&](SwitchIndex at) { return site_.sick().contains(at); });
    const std::uint8_t attribute =
        any_of(std::array{Sickness::any, Sickness::lft, Sickness::mft, Sickness::port_info});
    const std::uint8_t percent = any_of(std::array<std::uint8_t, 3>{5, 20, 50});
    const Sickness sickness = below(2) == 0 ? Sickness::deaf_to(attribute, percent)
                                            : Sickness::mute_on(attribute, percent);
    for (const SwitchIndex at : lossy) {
        tell(fmt::format("{} is {} for this step", name_of(at), describe(sickness)));
        site_.make_sick(at, sickness);
    }
    change_cabling();
    site_.run();
    site_.sweep("light");
    for (const SwitchIndex at : lossy) site_.heal(at);
    site_.sweep("heavy");
}

/// The SM may refuse. All that counts is that what its status says is true.
void Chaos::toggle_drain() {
    const SwitchIndex at = any_switch();
    std::vector<LinkIndex> cables;
    for (const Link& link : fabric_.links_of(at)) {
        if (link.leads_to_switch()) cables.push_back(fabric_.link_index(at, link.port));
    }
    const bool is_a_cable = fabric_.hosts_on(at) > 0 || below(3) == 0;
    if (is_a_cable) cables = {any_of(cables)};
    const std::string fresh = is_a_cable ? name_of_cable(cables.front()) : name_of(at);
    site_.drain_names[fresh] = cables;
    const auto [name, is_drained] = toggle(drains_, fresh, 3);
    const std::string command = is_drained ? "drain" : "undrain";
    tell(command + " " + name);
    site_.master().resume();
    tell(
        fmt::format("exit {}", ask(site_.master().home(), {command, name, "--wait", "10"}).status));
}

void Chaos::change_jobs() {
    tell("jobs change");
    scheduler_.run(3);
    const Scratch& directory = site_.subnet.scratch();
    directory.write("next", jobs_file_of(*scheduler_.jobs()));
    std::filesystem::rename(directory.path() / "next", directory.path() / "jobs.json");
    site_.master().resume();
    if (!eventually([&] {
            nlohmann::json status = site_.master().status();
            return status["state"] != "in_charge" ||
                   status["jobs_time_ns"] == stamp_of(directory.path() / "jobs.json").changed;
        }))
        throw std::runtime_error("the jobs get no routes");
}

void Chaos::join_or_leave() {
    const char* action = any_of(std::array{"join", "join", "join", "send-only", "leave"});
    request(action, 1 + below(group_count));
}

/// The SA may refuse, as when a host that leaves is no member.
void Chaos::request(const std::string& action, unsigned group) {
    const std::set<SwitchIndex> working = site_.working();
    std::vector<EndpointIndex> hosts = hosts_of(fabric_);
    std::erase_if(hosts, [&](EndpointIndex host) {
        return below(5) != 0 || !working.contains(fabric_.endpoints()[host].attached_switch) ||
               !site_.hardware().plugged()[fabric_.link_to(host)];
    });
    tell(fmt::format("{} hosts {} group {}", hosts.size(), action, group));
    if (hosts.empty() || !working.contains(site_.master().host().attached_switch)) return;
    site_.master().resume();
    try {
        site_.subnet.request(action, fmt::format("ff12:7e57:ffff::{}", group), fabric_, hosts);
    } catch (const std::runtime_error&) {
        tell("refused");
    }
}

/// ibsim's hosts do not rejoin by themselves.
void Chaos::restart() {
    tell("the SM is killed and restarted");
    site_.restart();
    request("join", 1 + below(group_count));
}

void Chaos::kill_among_the_writes() {
    const unsigned write = 1 + below(20);
    tell(fmt::format("the SM is to die at LFT write {}", write));
    site_.subnet.kill_sm_at_lft_write(write);
    change_two_parts();
    site_.run();
    site_.subnet.kill_sm_at_lft_write(0);
    restart();
}

/// Without the state, the tables of a sick switch may be past knowing.
void Chaos::take_over() {
    if (!site_.working().contains(site_.reserve().host().attached_switch)) return restart();
    const bool is_copied = below(2) == 0 || !site_.sick().empty();
    tell(is_copied ? "the standby takes over, with the master's files" : "the standby takes over");
    for (const char* file : {state_file_name, "policy.json"}) {
        if (is_copied) site_.reserve().home().write(file, site_.master().home().read(file));
    }
    site_.fail_over();
    request("join", 1 + below(group_count));
}

}  // namespace ibweave::testing
