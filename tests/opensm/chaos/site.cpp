#include "opensm/chaos/site.hpp"

#include "harness/text.hpp"

namespace ibweave::testing {

namespace {

std::string simulator_name(const Switch& node) {
    return fmt::format("S-{:016x}", number(node.guid));
}

/// Of the switches in `seen`, and by their indices there.
Installed part_of(const Installed& all, const Fabric& whole, const Fabric& seen) {
    Installed part{Lfts(seen.switch_count(), all.lfts.highest_lid())};
    for (SwitchIndex at = 0; at < seen.switch_count(); ++at) {
        const SwitchIndex same = whole.find_switch(seen.switches()[at].guid).value();
        for (Lid lid{1}; lid <= all.lfts.highest_lid(); lid = lid + 1)
            part.lfts.column(lid)[at] = all.lfts.entry(same, lid);
        for (const auto& [lid, tree] : all.mfts) {
            for (const SwitchPort output : tree) {
                if (output.owner == same) part.mfts[lid].push_back({at, output.port});
            }
        }
    }
    return part;
}

}  // namespace

Site::Site(const std::string& dump, const std::string& engine)
    : subnet(dump),
      hardware_(fabric()),
      managers_{Manager(subnet, fabric().endpoints()[hosts_of(fabric()).front()], engine),
                Manager(subnet, fabric().endpoints()[hosts_of(fabric()).back()], engine)} {
    subnet.scratch().write("jobs.json", "{}");
}

void Site::rewire() {
    std::string commands;
    for (LinkIndex index = 0; index < fabric().link_count(); ++index) {
        const Link& link = fabric().links()[index];
        if (link.leads_to_switch() ? fabric().reverse(index) < index
                                   : !fabric().leads_to_host(link))
            continue;
        const bool is_plugged =
            !pulled.contains(index) && !off.contains(link.owner) &&
            !off.contains(link.peer_switch) &&
            !(link.leads_to_switch() && pulled.contains(fabric().reverse(index)));
        if (is_plugged == hardware_.plugged()[index]) continue;
        hardware_.set_plugged(index, is_plugged);
        commands += fmt::format("{} \"{}\"[{}]\n", is_plugged ? "ReLink" : "Unlink",
                                simulator_name(fabric().switches()[link.owner]), number(link.port));
    }
    if (!commands.empty()) subnet.change(commands);
}

void Site::reboot(SwitchIndex at) {
    const bool was_on = off.insert(at).second;
    rewire();
    const std::string name = simulator_name(fabric().switches()[at]);
    subnet.change(fmt::format("Clear \"{}\"", name));
    const Outcome outcome = subnet.try_client({IBWEAVE_REBOOT_SWITCH}, {"SIM_HOST=" + name});
    if (outcome.status != 0) throw std::runtime_error("cannot reboot: " + outcome.errors);
    hardware_.reboot(at);
    if (was_on) off.erase(at);
    rewire();
}

void Site::make_sick(SwitchIndex at, Sickness sickness) {
    subnet.make_sick(fabric().switches()[at].guid, sickness);
    sick_[at] = sickness;
}

void Site::heal(SwitchIndex at) {
    subnet.make_sick(fabric().switches()[at].guid, {});
    sick_.erase(at);
}

std::set<SwitchIndex> Site::working() const {
    std::set<SwitchIndex> silent;
    for (const auto& [at, sickness] : sick_) {
        if (sickness.effect == Sickness::Effect::Silent) silent.insert(at);
    }
    std::set<SwitchIndex> reached =
        reach_from(hardware_, managers_[master_].host().attached_switch, silent);
    std::erase_if(reached, [&](SwitchIndex at) { return sick_.contains(at); });
    return reached;
}

void Site::play(std::span<const WireRecord> packets) {
    if (const auto loop = hardware_.play(packets)) throw std::runtime_error(*loop);
}

void Site::run(Manager::Rest rest) {
    play(master().come_to_rest(rest));
}

void Site::sweep(const std::string& weight) {
    master().order("resweep " + weight);
    run();
}

void Site::restart() {
    master().kill();
    subnet.attach_clients_to(master().host().node_guid);
    master().start();
    master().await_state("MASTER");
    run();
}

/// The master is at rest when it dies, or ibsim would leave the standby's query open for ever.
void Site::fail_over() {
    master().order("priority 15");
    run();
    master().resume();
    reserve().start();
    reserve().await_state("STANDBY");
    play(reserve().come_to_rest());
    run();
    master().kill();
    master_ = 1 - master_;
    subnet.attach_clients_to(master().host().node_guid);
    master().resume();
    master().await_state("MASTER");
    run();
}

std::optional<std::string> Site::find_broken_promise() const {
    const nlohmann::json status = managers_[master_].status();
    for (const nlohmann::json& drain : status.value("drains", nlohmann::json::array())) {
        if (drain["state"] != "drained" || !drain_names.contains(drain["name"])) continue;
        if (const auto loss = find_loss_without(hardware_, drain_names.at(drain["name"])))
            return fmt::format("{} is called drained, but carries {}", drain["name"].dump(), *loss);
    }
    if (sick_.contains(managers_[master_].host().attached_switch)) return std::nullopt;
    const std::string state = status["state"];
    if (const auto pairs = find_unserved_pairs(hardware_, working()))
        return fmt::format("in the state {}, there is no route for {}", state, *pairs);
    if (state != "in_charge") return "the state is " + state;
    return std::nullopt;
}

void Site::judge() {
    sweep("light");
    if (!master().is_running()) throw std::runtime_error("the SM has died");
    // The status follows on a timer of its own, and nothing asks for a further sweep meanwhile.
    std::optional<std::string> broken = find_broken_promise();
    const auto has_caught_up = [&] {
        run();
        broken = find_broken_promise();
        return !broken;
    };
    if (broken && !eventually(has_caught_up, 3)) throw std::runtime_error(*broken);
}

void Site::check_the_picture() const {
    const Fabric seen = subnet.discover();
    const Installed real{subnet.read_unicast(seen).lfts, subnet.read_multicast(seen)};
    const Installed pictured = part_of(hardware_.tables(), fabric(), seen);
    const std::vector<bool> active = hardware_.active();
    bool agrees = real.mfts == pictured.mfts;
    for (const Endpoint& port : seen.endpoints()) {
        const EndpointIndex same = fabric().find_endpoint(port.guid).value();
        if (!port.carries_traffic() || !active[fabric().link_to(same)]) continue;
        agrees &= port.lid == hardware_.lid_of(same);
        for (SwitchIndex at = 0; at < seen.switch_count(); ++at)
            agrees &= real.lfts.entry(at, port.lid) == pictured.lfts.entry(at, port.lid);
    }
    if (!agrees) throw std::runtime_error("the judge's tables are not those of the switches");
    std::size_t active_ports = 0;
    for (const Switch& node : seen.switches())
        active_ports += hardware_.count_active_ports(fabric().find_switch(node.guid).value());
    if (occurrences(subnet.client({"iblinkinfo", "--switches-only"}), "Active/") != active_ports)
        throw std::runtime_error("the judge's Active ports are not those of the switches");
}

}  // namespace ibweave::testing
