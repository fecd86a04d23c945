#include "opensm/simulated_subnet.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include <csignal>
#include <fstream>
#include <sstream>
#include <thread>

#include "formats/tables/mcfdbs.hpp"
#include "formats/topology/topology_file.hpp"
#include "harness/text.hpp"
#include "opensm/wire.hpp"

namespace ibweave::testing {

namespace {

Fabric parse_fabric(const std::string& dump) {
    std::istringstream input(dump);
    return Fabric(read_topology(input, "the simulated fabric"));
}

void describe_cabling(const Fabric& fabric, WireControl& wire) {
    std::map<Guid, WireControl::NodeNumber> numbers;
    const auto node = [&](Guid guid) {
        const auto found = numbers.emplace(guid, numbers.size() + 1).first->second;
        wire.nodes[found].guid = number(guid);
        return found;
    };
    for (const Link& link : fabric.links()) {
        const auto owner = node(fabric.switches()[link.owner].guid);
        WireControl::NodeNumber& peer = wire.nodes[owner].peers[number(link.port)];
        if (link.leads_to_switch()) peer = node(fabric.switches()[link.peer_switch].guid);
        if (!link.leads_to_endpoint() || link.port == management_port) continue;
        const Endpoint& endpoint = fabric.endpoints()[link.peer_endpoint];
        peer = node(endpoint.node_guid);
        wire.nodes[peer].peers[number(endpoint.node_port)] = owner;
    }
}

}  // namespace

std::string plugin_directory() {
    const char* named = std::getenv("IBWEAVE_TEST_PLUGIN_DIR");
    return named != nullptr ? named : IBWEAVE_PLUGIN_DIR;
}

SimulatedSubnet::SimulatedSubnet(const std::string& dump)
    : fabric_(parse_fabric(dump)),
      socket_name_(scratch_.path().filename()),
      wire_(WireControl::map((scratch_.path() / "wire-control").c_str())) {
    describe_cabling(fabric_, *wire_);
    seed_losses(1);
    scratch_.write("fabric.topo", dump);
    mkfifo((scratch_.path() / "console").c_str(), 0600);
    const auto room = [](unsigned count) { return std::to_string(3 * count); };
    simulator_.emplace(
        Words{"stdbuf", "-oL", "ibsim", "-s", "-L", "49152", "-N", room(fabric_.endpoint_count()),
              "-S", room(fabric_.switch_count()), "-P", room(fabric_.link_count()), "fabric.topo"},
        Process::Setup{scratch_.path(), environment(), "console", "ibsim.out", "ibsim.err"});
    const auto ready = [&] {
        return occurrences(scratch_.read("ibsim.out"), "Network simulator ready") > 0;
    };
    if (!eventually([&] { return ready() || !simulator_->running(); }) || !ready()) {
        throw std::runtime_error("ibsim did not start: " + scratch_.read("ibsim.err"));
    }
}

Words SimulatedSubnet::environment() const {
    Words variables{"IBSIM_SOCKNAME=" + socket_name_,
                    fmt::format("PATH={}:/usr/sbin", std::getenv("PATH"))};
    if (clients_host_)
        variables.push_back(fmt::format("SIM_HOST=H-{:016x}", number(*clients_host_)));
    return variables;
}

std::unique_ptr<Process> SimulatedSubnet::launch_sm(const Scratch& home,
                                                    const SmSetup& setup) const {
    const std::string directory = home.path();
    home.write("opensm.log", "");
    home.write("opensm.conf",
               fmt::format("event_plugin_name {}\nevent_plugin_options {}\nrouting_engine "
                           "{}\nlog_file {}/opensm.log\n"
                           "dump_files_dir {}\nforce_log_flush TRUE\nsweep_interval "
                           "0\ntransaction_timeout 5000\npacket_life_time 0\n"
                           "head_of_queue_lifetime 0\n{}\n",
                           setup.plugins, "ibweave.flap-hold=0 " + setup.options, setup.engine,
                           directory, directory, setup.extra));
    Words variables = environment();
    variables.insert(variables.end(), {"OSM_CACHE_DIR=" + directory, "OSM_TMP_DIR=" + directory,
                                       "LD_LIBRARY_PATH=" + setup.library_path});
    variables.push_back("WIRE_CONTROL=" + (scratch_.path() / "wire-control").string());
    variables.insert(variables.end(), setup.environment.begin(), setup.environment.end());
    // A sanitizer's library has to be loaded before all others, and ibsim-run mangles such a list.
    const std::string start =
        R"(LD_PRELOAD="$IBWEAVE_TEST_PRELOAD $PRELOAD $LD_PRELOAD" exec opensm -F opensm.conf )" +
        setup.arguments;
    return std::make_unique<Process>(
        Words{"ibsim-run", "sh", "-c", start},
        Process::Setup{directory, variables, setup.input, "opensm.out", "opensm.err"});
}

void SimulatedSubnet::start_sm(const SmSetup& setup) {
    sm_.reset();
    sm_ = launch_sm(scratch_, setup);
}

void SimulatedSubnet::start_sm_and_wait(const SmSetup& setup) {
    start_sm(setup);
    await_log("SUBNET UP");
}

int SimulatedSubnet::stop_sm() {
    sm_->signal(SIGTERM);
    return sm_->wait();
}

/// ibsim gives no timeout for an SMInfo query that it has forwarded to a dying SM, and the standby
/// would then wait for ever. So the standby is held still until the master has gone.
int SimulatedSubnet::stop_sm_unseen_by(Process& standby) {
    standby.signal(SIGSTOP);
    client({"sminfo"});  // The master answers in order, so no query is left open.
    const int status = stop_sm();
    standby.signal(SIGCONT);
    return status;
}

std::size_t SimulatedSubnet::times_logged(const std::string& text) const {
    return occurrences(log(), text);
}

void SimulatedSubnet::await_log(const std::string& text, std::size_t times, int limit_seconds) {
    eventually([&] { return times_logged(text) >= times || !sm_->running(); }, limit_seconds);
    if (times_logged(text) < times) {
        throw std::runtime_error(fmt::format("OpenSM did not log \"{}\":\n{}{}", text,
                                             log().substr(0, 8000), scratch_.read("opensm.err")));
    }
}

void SimulatedSubnet::change(const std::string& command) {
    // ibsim obeys in order, so its answer to a second command shows that the first is done.
    const std::string answer = "simulator verbose level is";
    const std::size_t answers = occurrences(scratch_.read("ibsim.out"), answer);
    std::ofstream(scratch_.path() / "console") << command << "\nVerbose\n";
    if (!eventually([&] { return occurrences(scratch_.read("ibsim.out"), answer) > answers; })) {
        throw std::runtime_error("ibsim did not answer: " + scratch_.read("ibsim.out"));
    }
}

void SimulatedSubnet::set_cable(const Fabric& fabric, LinkIndex cable, bool is_up) {
    const Link& link = fabric.links()[cable];
    change(fmt::format("{} \"S-{:016x}\"[{}]", is_up ? "ReLink" : "Unlink",
                       number(fabric.switches()[link.owner].guid), number(link.port)));
}

std::vector<WireRecord> SimulatedSubnet::packets() const {
    return packets_in(scratch_.read("wire", packets_taken_ * sizeof(WireRecord)));
}

/// To empty the file would lose a packet that the SM adds just then.
std::vector<WireRecord> SimulatedSubnet::take_packets() {
    std::vector<WireRecord> taken = packets();
    packets_taken_ += taken.size();
    return taken;
}

void SimulatedSubnet::make_sick(Guid node_guid, Sickness sickness) {
    const WireControl::NodeNumber node = wire_->find(number(node_guid));
    if (node == 0) throw std::invalid_argument("no node has the GUID " + to_string(node_guid));
    sickness.onset += wire_->lft_writes;
    wire_->nodes[node].sickness = sickness;
}

void SimulatedSubnet::kill_sm_at_lft_write(unsigned count) {
    wire_->fatal_lft_write = count == 0 ? 0 : wire_->lft_writes + count;
}

void SimulatedSubnet::disconnect(pid_t program) {
    const std::size_t earlier = scratch_.read("ibsim.out").size();
    change("Attached");
    const std::string list = scratch_.read("ibsim.out").substr(earlier);
    // The line begins "Client 3: pid 4711", and a client's number has one digit.
    const std::size_t colon = list.find(fmt::format(": pid {} ", program));
    if (colon != std::string::npos) change(fmt::format("X {}", list[colon - 1]));
}

void SimulatedSubnet::sweep(int limit_seconds) {
    const std::size_t sweeps = times_logged("SUBNET UP");
    sm_->signal(SIGHUP);
    await_log("SUBNET UP", sweeps + 1, limit_seconds);
    await_rest(limit_seconds);  // OpenSM calls the plugin only after that line.
}

void SimulatedSubnet::await_rest(int limit_seconds) const {
    if (!eventually([&] { return is_idle(*sm_); }, limit_seconds))
        throw std::runtime_error("the SM does not come to rest:\n" + log().substr(0, 8000));
}

/// Idea: OpenSM tells nobody that it has no sweep left to do, but the kernel does, however slow the
/// machine is. If all threads of the SM and of ibsim wait for an event, and a second look shows
/// that none has run, then no packet, trap or stage is under way.
bool SimulatedSubnet::is_idle(const Process& sm) const {
    const auto record = [&] { return std::array{sm.sleep_record(), simulator_->sleep_record()}; };
    const auto before = record();
    std::this_thread::sleep_for(stage_pause);
    return before[0] && before[1] && record() == before;
}

std::unique_ptr<Process> SimulatedSubnet::launch_client(Words command,
                                                        const std::string& errors) const {
    command.insert(command.begin(), "ibsim-run");
    return std::make_unique<Process>(
        command, Process::Setup{
                     .directory = scratch_.path(), .environment = environment(), .errors = errors});
}

Outcome SimulatedSubnet::try_client(Words command, const Words& variables) const {
    command.insert(command.begin(), "ibsim-run");
    Words all = environment();
    all.insert(all.end(), variables.begin(), variables.end());
    return run(scratch_, command, all);
}

std::string SimulatedSubnet::client(const Words& command) const {
    const Outcome outcome = try_client(command);
    if (outcome.status != 0)
        throw std::runtime_error(command[0] + " failed: " + outcome.errors + log());
    return outcome.output;
}

Words request_command(const std::string& action, const std::string& mgid, const Fabric& fabric,
                      std::span<const EndpointIndex> ports) {
    Words command{IBWEAVE_COMMAND, action == "leave" ? action : "join", mgid, "--timeout", "60000"};
    for (const EndpointIndex port : ports)
        command.push_back("--for=" + to_string(fabric.endpoints()[port].guid));
    if (action == "send-only") command.emplace_back("--send-only");
    // An IPoIB group has to match its broadcast group. Any other takes the least that a port can
    // offer, so that a switch's own port can join too.
    const bool is_ipoib = mgid.substr(7, 2) == "1b";
    if (action != "leave")
        command.insert(command.end(), {"--qkey", "0xb1b", "--mtu", is_ipoib ? "2048" : "256",
                                       "--rate", is_ipoib ? "10" : "2.5"});
    return command;
}

Lid SimulatedSubnet::request(const std::string& action, const std::string& mgid,
                             const Fabric& fabric, std::span<const EndpointIndex> ports) const {
    const std::string answer = client(request_command(action, mgid, fabric, ports));
    return answer.empty()
               ? no_lid
               : static_cast<Lid>(std::stoul(answer.substr(answer.find(' ')), nullptr, 0));
}

Fabric SimulatedSubnet::discover() const {
    return parse_fabric(client({"ibnetdiscover"}));
}

LftDump SimulatedSubnet::read_unicast(const Fabric& fabric) const {
    std::istringstream input(client({"dump_fts"}));
    return read_lft_dump(input, "dump_fts", fabric);
}

Mfts SimulatedSubnet::read_multicast(const Fabric& fabric) const {
    std::istringstream input(client({"dump_fts", "-M"}));
    return read_mcfdbs(input, "dump_fts -M", fabric);
}

}  // namespace ibweave::testing
