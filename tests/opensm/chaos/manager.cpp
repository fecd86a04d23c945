#include "opensm/chaos/manager.hpp"

#include <fmt/ranges.h>
#include <sys/stat.h>

#include <deque>
#include <fstream>
#include <sstream>
#include <thread>

#include "harness/text.hpp"
#include "opensm/status_fixture.hpp"

namespace ibweave::testing {

Manager::Manager(SimulatedSubnet& subnet, const Endpoint& host, const std::string& engine)
    : subnet_(subnet),
      host_(host),
      setup_{.options = fmt::format("ibweave.policy={}/policy.json ibweave.jobs={}/jobs.json "
                                    "ibweave.improve-jobs={:d}",
                                    home_.path().string(), subnet.scratch().path().string(),
                                    std::getenv("IBWEAVE_CHAOS_IMPROVE") != nullptr),
             .extra =
                 "console local\nfsync_high_avail_files FALSE\nsminfo_polling_timeout 100\n"
                 "polling_retry_number 1\npacket_life_time 11",
             .engine = engine,
             .environment = {"PRELOAD=" IBWEAVE_WIRE_RECORDER, "RECORD_ALL=wire",
                             fmt::format("SIM_HOST=H-{:016x}", number(host.node_guid))},
             .input = "commands"} {
    mkfifo((home_.path() / "commands").c_str(), 0600);
    home_.write("policy.json", "{}");
}

void Manager::start() {
    home_.write("wire", "");
    process_ = subnet_.launch_sm(home_, setup_);
}

void Manager::await_state(const std::string& name) const {
    if (!eventually([&] {
            return occurrences(home_.read("opensm.log"), "Entering " + name + " state") > 0;
        }))
        throw std::runtime_error("the SM does not become " + name + ":\n" + end_of_log(20));
}

void Manager::kill() {
    if (!process_) return;
    const pid_t id = process_->id();
    process_.reset();
    subnet_.disconnect(id);
}

void Manager::order(const std::string& command) const {
    std::ofstream(home_.path() / "commands") << command << '\n';
}

bool Manager::has_stages_left() const {
    return occurrences(home_.read("ibweave.status"), "\"stages_left\"") > 0;
}

void Manager::hold_still() {
    process_->signal(SIGSTOP);
    while (process_->running() && !process_->is_stopped())
        std::this_thread::sleep_for(std::chrono::microseconds(200));
}

std::vector<WireRecord> Manager::come_to_rest(Rest rest) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(60);
    const auto recorded = [&] { return std::filesystem::file_size(home_.path() / "wire"); };
    for (resume(); std::chrono::steady_clock::now() < deadline;) {
        const std::uintmax_t size = recorded();
        if (is_running() &&
            (!subnet_.is_idle(*process_) || (rest == Rest::AtTheEnd && has_stages_left())))
            continue;
        hold_still();
        if (recorded() == size) {
            std::vector<WireRecord> packets = packets_in(home_.read("wire"));
            home_.write("wire", "");
            return packets;
        }
        resume();
    }
    throw std::runtime_error("the SM does not come to rest");
}

nlohmann::json Manager::status() const {
    return status_in(home_);
}

std::string Manager::end_of_log(std::size_t lines) const {
    std::istringstream log(home_.read("opensm.log"));
    std::deque<std::string> last;
    for (std::string line; std::getline(log, line);) {
        // OpenSM spends five lines on each lost packet, which would crowd out all else.
        const bool is_opensms_error = line.find(" 0x01 -> ") != std::string::npos &&
                                      line.find("ibweave") == std::string::npos;
        if (line.empty() || line[0] == '\t' || line[0] == '*' || is_opensms_error ||
            line.find("_new_ports") != std::string::npos ||
            line.find("Notice") != std::string::npos ||
            line.find("Removed port") != std::string::npos)
            continue;
        last.push_back(line);
        if (last.size() > lines) last.pop_front();
    }
    return fmt::format("{}\n", fmt::join(last, "\n"));
}

}  // namespace ibweave::testing
