#pragma once

#include <netinet/in.h>
#include <unistd.h>

#include <fmt/format.h>

#include <optional>

#include "harness/processes.hpp"

namespace ibweave::testing {

/// A port on loopback that no other program is given, and that refuses connections.
class ReservedPort {
public:
    ReservedPort() : socket_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
        const int yes = 1;
        socklen_t size = sizeof address_;
        auto* address = reinterpret_cast<sockaddr*>(&address_);
        if (setsockopt(socket_, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes) != 0 ||
            bind(socket_, address, size) != 0 || getsockname(socket_, address, &size) != 0)
            throw std::runtime_error("cannot reserve a port");
    }
    ReservedPort(const ReservedPort&) = delete;
    ReservedPort& operator=(const ReservedPort&) = delete;
    ~ReservedPort() { close(socket_); }

    unsigned number() const { return ntohs(address_.sin_port); }

private:
    int socket_;
    sockaddr_in address_{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
};

/// The real slurmctld on loopback. It starts jobs although no slurmd runs.
class PrivateSlurm {
public:
    PrivateSlurm(unsigned node_count, const std::string& topology, const std::string& prolog)
        : PrivateSlurm(numbered_nodes(node_count), topology, prolog) {}

    /// The last two may be empty.
    PrivateSlurm(const Words& nodes, const std::string& topology, const std::string& prolog = "") {
        std::string conf = fmt::format(
            "ClusterName=test\nSlurmctldHost={}(127.0.0.1)\nSlurmctldPort={}\nSlurmUser={}\n"
            "CommunicationParameters=NoCtldInAddrAny\nAuthType=auth/none\nCredType=cred/none\n"
            "SlurmdTimeout=0\nSlurmdPort={}\nSelectType=select/cons_tres\nMailProg=/bin/true\n"
            "StateSaveLocation={}\nSlurmctldPidFile={}/pid\nNodeName=DEFAULT CPUs=1 State=IDLE\n",
            first_line_of({"hostname", "-s"}), controller_port_.number(),
            first_line_of({"id", "-un"}), node_port_.number(), home_.path().string(),
            home_.path().string());
        if (!topology.empty()) conf += "TopologyPlugin=topology/tree\n";
        if (!prolog.empty()) conf += "PrologSlurmctld=" + confined(prolog) + "\n";
        for (const std::string& node : nodes) conf += "NodeName=" + node + " NodeAddr=127.0.0.1\n";
        home_.write("slurm.conf", conf + "PartitionName=all Nodes=ALL Default=YES\n");
        home_.write("topology.conf", topology);
        controller_.emplace(
            Words{"/usr/sbin/slurmctld", "-D", "-i"},
            Process::Setup{
                .directory = home_.path(), .environment = environment(), .errors = "log"});
        if (!eventually([&] { return client({"scontrol", "ping"}).status == 0; }))
            throw std::runtime_error("slurmctld did not start: " + log());
    }

    Words environment() const { return {"SLURM_CONF=" + (home_.path() / "slurm.conf").string()}; }
    Outcome client(const Words& command) const { return run(home_, command, environment()); }
    Process& controller() { return *controller_; }
    std::string log() const { return home_.read("log"); }
    std::string jobs_of_prolog() const { return home_.read("jobs.json"); }

private:
    static Words numbered_nodes(unsigned count) {
        Words nodes(count);
        for (unsigned node = 0; node < count; ++node) nodes[node] = fmt::format("node{:05}", node);
        return nodes;
    }

    /// slurmctld gives a prolog none of our environment, and its defaults are a real site's.
    std::string confined(const std::string& prolog) const {
        home_.write(
            "prolog",
            fmt::format("#!/bin/sh\nexport SLURM_CONF='{0}/slurm.conf' "
                        "IBWEAVE_JOBS='{0}/jobs.json' OSM_CACHE_DIR='{0}' "
                        "PATH='{1}'\nexec '{2}'\n",
                        home_.path().string(),
                        std::filesystem::path(IBWEAVE_COMMAND).parent_path().string(), prolog));
        permissions(home_.path() / "prolog", std::filesystem::perms::owner_all);
        return home_.path() / "prolog";
    }

    std::string first_line_of(const Words& command) const {
        const std::string output = run(home_, command).output;
        return output.substr(0, output.find('\n'));
    }

    Scratch home_;
    ReservedPort controller_port_;
    ReservedPort node_port_;
    std::optional<Process> controller_;
};

}  // namespace ibweave::testing
