#include "formats/config/jobs_file.hpp"

#include <fmt/format.h>

#include <unordered_map>
#include <unordered_set>

#include "formats/text/host_list.hpp"
#include "formats/text/json_fields.hpp"
#include "formats/text/scanner.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace ibweave {

namespace {

constexpr unsigned jobs_format_version = 1;
constexpr std::size_t most_nodes_in_all = 200'000;
constexpr std::size_t most_names_in_all = 2'000'000;  ///< With those that are repeated.
constexpr std::size_t most_flows_in_all = 1'000'000;
constexpr std::size_t most_strides = 16;

// Jobs that lie side by side take no longer to route than one on the whole fabric. These two bound
// what jobs add by lying on top of each other.
constexpr std::size_t most_jobs_on_a_node = 256;
constexpr std::size_t most_overlap = 20'000'000;

/// A node that is listed again, as for each of its ranks, keeps its first place.
void add_nodes(const std::vector<std::string>& names, std::unordered_set<std::string>& seen,
               std::vector<std::string>& nodes) {
    for (const std::string& name : names) {
        const std::string node(trimmed(name));
        if (node.empty()) throw InputError("a node's name cannot be empty");
        if (seen.insert(node).second) nodes.push_back(node);
    }
}

class JobReader {
public:
    std::vector<std::string> read_nodes(const JsonValue& value) {
        std::unordered_set<std::string> seen;
        std::vector<std::string> nodes;
        for (const JsonValue& item : value.is_text() ? std::vector{value} : value.items()) {
            const std::string list = item.text_or_number();
            try {
                add_nodes(expand(list), seen, nodes);
            } catch (const InputError& error) {
                item.fail(error.what());
            }
            if (node_count_ + nodes.size() > most_nodes_in_all)
                item.fail(fmt::format("the jobs may have {} nodes in all", most_nodes_in_all));
        }
        node_count_ += nodes.size();
        return nodes;
    }

    JobEntry read_job(const JsonValue& entry) {
        entry.allow_only({"name", "nodes", "weight", "strides", "flows"});
        JobEntry job{.nodes = read_nodes(entry.member("nodes"))};
        if (job.nodes.size() > 1) count_overlap(entry.member("nodes"), job.nodes);
        if (const auto name = entry.optional_member("name")) job.name = name->text_or_number();
        if (const auto weight = entry.optional_member("weight")) job.weight = read_weight(*weight);
        if (const auto strides = entry.optional_member("strides")) read_strides(*strides, job);
        if (const auto flows = entry.optional_member("flows")) {
            if (entry.optional_member("strides")) flows->fail("a job has either strides or flows");
            read_flows(*flows, job);
        }
        return job;
    }

private:
    struct NodeUse {
        std::size_t jobs = 0;
        std::size_t largest_job = 0;
    };

    /// The overlap is the sizes of each node's jobs but its largest, added up.
    void count_overlap(const JsonValue& list, const std::vector<std::string>& nodes) {
        for (const std::string& node : nodes) {
            NodeUse& use = uses_[node];
            if (++use.jobs > most_jobs_on_a_node)
                list.fail(fmt::format("{} may share {} jobs with other nodes", quote(node),
                                      most_jobs_on_a_node));
            overlap_ += std::min(use.largest_job, nodes.size());
            use.largest_job = std::max(use.largest_job, nodes.size());
        }
        if (overlap_ > most_overlap)
            list.fail(fmt::format("jobs that share nodes may overlap in {} pairs of nodes",
                                  most_overlap));
    }

    std::vector<std::string> expand(const std::string& list) {
        std::vector<std::string> names = expand_host_list(list);
        name_count_ += names.size();
        if (name_count_ > most_names_in_all)
            throw InputError("the lists may have {} names in all, with repeats", most_names_in_all);
        return names;
    }

    static void read_strides(const JsonValue& list, JobEntry& job) {
        job.strides.clear();
        for (const JsonValue& stride : list.items()) {
            if (job.strides.size() == most_strides)
                list.fail(fmt::format("a job may have {} rings", most_strides));
            if (job.strides.emplace_back(stride.whole_number(most_nodes_in_all)) == 0)
                stride.fail("a stride is at least 1");
        }
    }

    void read_flows(const JsonValue& list, JobEntry& job) {
        if (list.items().empty() || job.nodes.empty())
            list.fail("name at least one flow, between the job's nodes");
        for (const JsonValue& flow : list.items()) {
            const std::vector<JsonValue> ends = flow.items();
            if (ends.size() != 2) flow.fail("a flow is two ranks, such as [0, 3]");
            if (++flow_count_ > most_flows_in_all)
                flow.fail(fmt::format("the jobs may have {} flows in all", most_flows_in_all));
            job.flows.emplace_back(ends[0].whole_number(job.nodes.size() - 1),
                                   ends[1].whole_number(job.nodes.size() - 1));
        }
    }

    std::unordered_map<std::string, NodeUse> uses_;
    std::size_t overlap_ = 0;
    std::size_t node_count_ = 0;
    std::size_t name_count_ = 0;
    std::size_t flow_count_ = 0;
};

}  // namespace

JobList read_jobs(std::istream& input, const std::string& file_name) {
    const JsonDocument document(input, file_name);
    const JsonValue root = document.root();
    if (const auto version = root.optional_member("version"))
        require_known_version(*version, jobs_format_version);
    root.allow_only({"version", "jobs", "storage"});
    JobReader reader;
    JobList list;
    if (const auto jobs = root.optional_member("jobs")) {
        for (const JsonValue& entry : jobs->items()) list.jobs.push_back(reader.read_job(entry));
    }
    if (const auto storage = root.optional_member("storage"))
        list.storage = reader.read_nodes(*storage);
    return list;
}

JobEntry job_on(const std::string& name, const std::string& host_list) {
    JobEntry job{name};
    std::unordered_set<std::string> seen;
    add_nodes(expand_host_list(host_list), seen, job.nodes);
    return job;
}

}  // namespace ibweave
