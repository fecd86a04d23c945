#include "traffic/patterns.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "demand/collectives.hpp"
#include "demand/jobs.hpp"
#include "support/errors.hpp"
#include "support/sequences.hpp"
#include "support/text.hpp"

namespace ibweave {

namespace {

/// A script or a set of groups beyond this would take gigabytes.
constexpr std::size_t most_pairs = 20'000'000;

/// Builds one workload. Hosts are known by their place in name order.
class Draft {
public:
    Draft(const Fabric& fabric, const TrafficRequest& asked, std::span<const Group> known,
          std::uint64_t seed)
        : jobs(asked.jobs ? find_jobs(fabric, *asked.jobs) : std::vector<Job>()),
          hosts(hosts_by_name(fabric)),
          request(asked),
          known_groups(known),
          random(seed) {}

    /// The number after the colon, or that after the comma.
    std::size_t number(std::size_t place, std::size_t least, std::size_t most,
                       std::optional<std::size_t> otherwise = std::nullopt) const {
        std::string_view rest = request.pattern;
        const std::size_t start = rest.find(place == 0 ? ':' : ',');
        if (start == std::string_view::npos && otherwise) return *otherwise;
        rest = start == std::string_view::npos ? "" : rest.substr(start + 1);
        return parse_count(place == 0 ? rest.substr(0, rest.find(',')) : rest,
                           "a number in " + quote(request.pattern), least, most);
    }

    void add_flow(std::size_t from, std::size_t to) {
        if (from != to)
            workload.sources.push_back(
                {.source = hosts[from], .destination = hosts[to], .flits = request.message_flits});
    }

    void add_shift(std::size_t distance) {
        for (std::size_t from = 0; from < hosts.size(); ++from)
            add_flow(from, (from + distance) % hosts.size());
    }

    void add_group(std::vector<EndpointIndex> senders, std::vector<EndpointIndex> receivers) {
        add_group({.lid = no_lid,
                   .receivers = as_member_list(std::move(receivers)),
                   .senders = as_member_list(std::move(senders))});
    }

    void add_group(Group group) {
        for (const EndpointIndex sender : group.senders)
            workload.sources.push_back({.source = sender,
                                        .group = static_cast<std::uint32_t>(workload.groups.size()),
                                        .flits = request.message_flits});
        count_pairs(group.senders.size() * group.receivers.size());
        workload.groups.push_back(std::move(group));
    }

    void count_pairs(std::size_t more) {
        if ((pairs_ += more) > most_pairs)
            throw InputError("this pattern has more than {} pairs of hosts", most_pairs);
    }

    std::vector<EndpointIndex> some_hosts(std::size_t count, EndpointIndex except = no_index) {
        std::vector<EndpointIndex> chosen = hosts;
        std::erase(chosen, except);
        for (std::size_t place = 0; place < count; ++place)
            std::swap(chosen[place], chosen[place + random() % (chosen.size() - place)]);
        return {chosen.begin(), chosen.begin() + static_cast<std::ptrdiff_t>(count)};
    }

    /// Each message goes to the first host with chance `hot`, and else to any.
    void scatter(double hot) {
        for (const EndpointIndex host : hosts)
            workload.sources.push_back({.source = host, .flits = request.message_flits});
        workload.aim = [all = hosts, hot, to_self = request.to_self](Message& message,
                                                                     std::mt19937_64& generator) {
            do {
                message.destination = all[draw_fraction(generator) < hot && message.source != all[0]
                                              ? 0
                                              : generator() % all.size()];
            } while (!to_self && message.destination == message.source);
        };
    }

    std::vector<Job> jobs;
    std::vector<EndpointIndex> hosts;
    const TrafficRequest& request;
    std::span<const Group> known_groups;
    std::mt19937_64 random;
    Workload workload;

private:
    std::size_t pairs_ = 0;
};

/// Sattolo's shuffle, which leaves no host to itself.
void permutation(Draft& draft) {
    std::vector to = indices(draft.hosts.size());
    for (std::size_t last = to.size() - 1; last > 0; --last)
        std::swap(to[last], to[draft.random() % last]);
    for (std::size_t from = 0; from < to.size(); ++from) draft.add_flow(from, to[from]);
}

void shift(Draft& draft) {
    draft.add_shift(draft.number(0, 1, draft.hosts.size() - 1));
}

void transpose(Draft& draft) {
    const std::size_t count = draft.hosts.size();
    const auto side = static_cast<std::size_t>(std::lround(std::sqrt(count)));
    if (side * side != count)
        throw InputError("transpose needs a square number of hosts, not {}", count);
    for (std::size_t from = 0; from < count; ++from)
        draft.add_flow(from, from % side * side + from / side);
}

void adjacent(Draft& draft) {
    const std::size_t count = draft.hosts.size();
    const std::size_t size = draft.number(0, 1, count - 1, 1);
    if (size == 1) return draft.add_shift(1);
    for (std::size_t from = 0; from < count; ++from) {
        std::vector<EndpointIndex> next;
        for (std::size_t step = 1; step <= size; ++step)
            next.push_back(draft.hosts[(from + step) % count]);
        draft.add_group({draft.hosts[from]}, std::move(next));
    }
}

void random_multicasts(Draft& draft) {
    const std::size_t size = draft.number(0, 1, draft.hosts.size() - 1);
    for (const EndpointIndex host : draft.hosts)
        draft.add_group({host}, draft.some_hosts(size, host));
}

void one_to_many(Draft& draft) {
    const EndpointIndex sender = draft.some_hosts(1).front();
    draft.add_group({sender}, draft.some_hosts(draft.number(0, 1, draft.hosts.size() - 1), sender));
}

void many_to_many(Draft& draft) {
    std::vector<EndpointIndex> senders = draft.some_hosts(draft.number(0, 1, draft.hosts.size()));
    draft.add_group(std::move(senders), draft.some_hosts(draft.number(1, 2, draft.hosts.size())));
}

void given_groups(Draft& draft) {
    if (draft.known_groups.empty())
        throw InputError("there are no groups; name them with --groups");
    for (const Group& group : draft.known_groups) draft.add_group(group);
}

void all_to_all(Draft& draft) {
    const std::size_t count = draft.hosts.size();
    draft.count_pairs(count * count);
    for (std::size_t distance = 1; distance < count; ++distance) draft.add_shift(distance);
}

using Receivers = std::map<EndpointIndex, std::vector<EndpointIndex>>;

/// Each sender is one source, which sends each message to any one of its receivers.
void send_for_jobs(Draft& draft, Receivers (*receivers_in)(Draft&, const Job&)) {
    Receivers receivers;
    for (const Job& job : draft.jobs) {
        std::vector<EndpointIndex> senders;
        for (const auto& [sender, some] : receivers_in(draft, job))
            std::ranges::copy(some, std::back_inserter(receivers[senders.emplace_back(sender)]));
        if (!senders.empty()) draft.workload.jobs.push_back({job.node_count, std::move(senders)});
    }
    if (receivers.empty()) throw InputError("no job has this traffic; name the jobs with --jobs");
    for (const auto& [sender, some] : receivers)
        draft.workload.sources.push_back({.source = sender, .flits = draft.request.message_flits});
    draft.workload.aim = [all = std::move(receivers)](Message& message,
                                                      std::mt19937_64& generator) {
        const std::vector<EndpointIndex>& some = all.at(message.source);
        message.destination = some[generator() % some.size()];
    };
}

Receivers along_flows(Draft& /*draft*/, const Job& job) {
    Receivers receivers;
    for (const Flow& flow : job.flows) {
        if (flow.source != flow.destination) receivers[flow.source].push_back(flow.destination);
    }
    return receivers;
}

Receivers against_rings(Draft& /*draft*/, const Job& job) {
    Receivers receivers;
    for (const Flow& flow : job.flows) {
        if (!job.rails.empty() && flow.source != flow.destination)
            receivers[flow.destination].push_back(flow.source);
    }
    return receivers;
}

/// `ranks_of(rank)` is what `prepare(count of ranks)` returns, and gives that rank's receivers.
template <typename Prepare>
Receivers on_each_rail(const Job& job, Prepare prepare) {
    Receivers receivers;
    for (const std::vector<EndpointIndex>& rail : job.rails) {
        const auto ranks_of = prepare(static_cast<std::uint32_t>(rail.size()));
        for (std::uint32_t rank = 0; rank < rail.size(); ++rank) {
            for (const std::uint32_t other : ranks_of(rank)) {
                if (other != rank) receivers[rail[rank]].push_back(rail[other]);
            }
        }
    }
    return receivers;
}

Receivers to_all_ranks(Draft& draft, const Job& job) {
    return on_each_rail(job, [&](std::uint32_t ranks) {
        draft.count_pairs(std::size_t{ranks} * ranks);
        return [=](std::uint32_t) { return indices(ranks); };
    });
}

Receivers along_two_trees(Draft& /*draft*/, const Job& job) {
    return on_each_rail(job, [](std::uint32_t ranks) {
        return [all = neighbours_in_two_trees(ranks)](std::uint32_t rank) { return all[rank]; };
    });
}

// In these two, each job stays in one phase for the whole run.

Receivers in_an_xor_step(Draft& draft, const Job& job) {
    return on_each_rail(job, [drawn = draft.random()](std::uint32_t ranks) {
        return [drawn, steps = XorSteps(ranks)](std::uint32_t rank) {
            const auto step = static_cast<unsigned>(drawn % steps.count());
            return std::array{steps.takes_part(rank) ? steps.partner(rank, step) : rank};
        };
    });
}

Receivers in_a_shift(Draft& draft, const Job& job) {
    return on_each_rail(job, [drawn = draft.random()](std::uint32_t ranks) {
        const auto shift = static_cast<std::uint32_t>(1 + drawn % (ranks - 1));
        return [=](std::uint32_t rank) { return std::array{(rank + shift) % ranks}; };
    });
}

struct Pattern {
    std::string_view usage;
    void (*build)(Draft&);
    bool is_collective = false;

    std::string_view name() const { return usage.substr(0, usage.find_first_of(":[")); }
};

constexpr std::array patterns{
    Pattern{"uniform", [](Draft& draft) { draft.scatter(0); }},
    Pattern{"permutation", permutation},
    Pattern{"shift:DISTANCE", shift},
    Pattern{"transpose", transpose},
    Pattern{"hotspot[:PERCENT]",
            [](Draft& draft) {
                draft.scatter(static_cast<double>(draft.number(0, 1, 100, 10)) / 100);
            }},
    Pattern{"adjacent[:RECEIVERS]", adjacent},
    Pattern{"multicast:RECEIVERS", random_multicasts},
    Pattern{"one-to-many:RECEIVERS", one_to_many},
    Pattern{"many-to-many:SENDERS,RECEIVERS", many_to_many},
    Pattern{"job-rings", [](Draft& draft) { send_for_jobs(draft, along_flows); }},
    Pattern{"job-backward-rings", [](Draft& draft) { send_for_jobs(draft, against_rings); }},
    Pattern{"job-trees", [](Draft& draft) { send_for_jobs(draft, along_two_trees); }},
    Pattern{"job-all-to-all", [](Draft& draft) { send_for_jobs(draft, to_all_ranks); }},
    Pattern{"job-xor", [](Draft& draft) { send_for_jobs(draft, in_an_xor_step); }},
    Pattern{"job-pairwise", [](Draft& draft) { send_for_jobs(draft, in_a_shift); }},
    Pattern{"groups", given_groups},
    Pattern{"broadcast", [](Draft& draft) { draft.add_group({draft.hosts.front()}, draft.hosts); },
            true},
    Pattern{"allgather", [](Draft& draft) { draft.add_group(draft.hosts, draft.hosts); }, true},
    Pattern{"all-to-all", all_to_all, true}};

}  // namespace

std::string list_patterns() {
    std::string list;
    for (const Pattern& pattern : patterns) list += fmt::format("\n  {}", pattern.usage);
    return list;
}

Workload make_workload(const Fabric& fabric, const TrafficRequest& request,
                       std::span<const Group> known_groups, std::uint64_t seed) {
    const auto* pattern = std::ranges::find(
        patterns, std::string_view(request.pattern).substr(0, request.pattern.find(':')),
        &Pattern::name);
    const auto is_extra = [&](char mark) {
        return std::ranges::count(request.pattern, mark) > std::ranges::count(pattern->usage, mark);
    };
    if (pattern == patterns.end() || is_extra(':') || is_extra(','))
        throw InputError("there is no traffic {}; choose from{}", quote(request.pattern),
                         list_patterns());
    if (fabric.host_count() < 2) throw InputError("traffic needs at least two hosts");
    Draft draft(fabric, request, known_groups, seed);
    pattern->build(draft);
    Workload& workload = draft.workload;
    if (!request.once && !pattern->is_collective) return std::move(workload);
    workload.script = std::exchange(workload.sources, {});
    for (Message& message : workload.script) {
        if (workload.aim) workload.aim(message, draft.random);
    }
    return std::move(workload);
}

}  // namespace ibweave
