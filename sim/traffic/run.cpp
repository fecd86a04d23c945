// One run: it feeds a workload to the network, and measures what comes out.
//
// Idea. Messages are made during the warm-up and the window, and the network then drains, so that
// the slowest ones count too. Cycles in which nothing can move are skipped.
//
// Invariant. Each flit that is due is either delivered or counted as lost.
//
// Cost. The network's, and memory for each message that is under way.

#include "traffic/run.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "network/network.hpp"
#include "support/errors.hpp"

namespace ibweave {

namespace {

/// A workload's messages in order of time. Each source starts one in each cycle with the same
/// chance, and the gaps between those are drawn directly, so that idle sources cost nothing.
class Arrivals {
public:
    Arrivals(const Workload& workload, const RunPlan& plan)
        : workload_(workload), end_(plan.warm_up + plan.window), random_(~plan.seed) {
        if (!workload.sources.empty())
            log_of_no_start_ = std::log1p(-plan.load / workload.sources.front().flits);
    }

    std::optional<Message> next() {
        if (workload_.sources.empty())
            return place_ < workload_.script.size() ? std::optional(workload_.script[place_++])
                                                    : std::nullopt;
        const std::size_t sources = workload_.sources.size();
        const double gap = std::floor(std::log1p(-draw_fraction(random_)) / log_of_no_start_);
        if (static_cast<double>(place_) + gap >= static_cast<double>(end_ * sources))
            return std::nullopt;
        place_ += static_cast<std::uint64_t>(gap);
        Message message = workload_.sources[place_ % sources];
        message.time = place_++ / sources;
        if (workload_.aim) workload_.aim(message, random_);
        return message;
    }

private:
    const Workload& workload_;
    Time end_;
    std::mt19937_64 random_;
    double log_of_no_start_ = 0;
    std::uint64_t place_ = 0;
};

class Run {
public:
    Run(const Fabric& fabric, const Routing& routing, const Parameters& parameters,
        const Workload& workload, const RunPlan& plan)
        : fabric_(fabric),
          routing_(routing),
          workload_(workload),
          plan_(plan),
          network_(fabric, routing, parameters),
          host_delay_(parameters.host_delay),
          scripted_(workload.sources.empty()),
          start_(scripted_ ? 0 : plan.warm_up),
          end_(scripted_ ? never : start_ + plan.window),
          accepted_from_(fabric.endpoint_count()) {}

    RunResult finish() && {
        Arrivals arrivals(workload_, plan_);
        for (std::optional<Message> next = arrivals.next(); next || !network_.is_still();) {
            if (!plan_.drains && network_.now() >= end_) break;
            if (network_.is_still())
                network_.skip_to(std::max(network_.now(), next->time + host_delay_));
            while (next && next->time + host_delay_ <= network_.now())
                send(*std::exchange(next, draw(arrivals)));
            note_window(network_.now());
            const Time now = network_.now();
            for (const Network::Delivery& delivery : network_.advance()) deliver(delivery, now);
        }
        note_window(never);
        result_.end = scripted_ ? network_.now() : std::max(network_.now(), end_);
        if (network_.is_still() && !network_.is_empty())
            result_.deadlock = network_.describe_deadlock();
        result_.fullest_buffer = network_.fullest_buffer();
        sum_up_flits();
        sum_up_latencies();
        if (!scripted_) sum_up_jobs();
        return std::move(result_);
    }

private:
    struct Underway {
        Message message;
        std::uint64_t flits;  ///< Still to arrive.
    };

    bool is_measured(Time time) const { return time >= start_ && time < end_; }

    /// One ahead of the sending, which gives the routing time to fetch what it will need.
    std::optional<Message> draw(Arrivals& arrivals) const {
        std::optional<Message> message = arrivals.next();
        if (message && message->group == no_index)
            routing_.expect_message(message->source, message->destination);
        return message;
    }

    void note_window(Time now) {
        if (now >= start_ && flits_before_.empty()) flits_before_ = network_.flits_sent();
        if (now >= end_ && flits_after_.empty()) flits_after_ = network_.flits_sent();
    }

    std::uint32_t enrol(const Message& message, std::size_t receivers) {
        const std::uint64_t flits = std::uint64_t{message.flits} * receivers;
        result_.flits_due += flits;
        if (is_measured(message.time)) offered_ += flits;
        if (free_.empty()) {
            free_.push_back(static_cast<std::uint32_t>(underway_.size()));
            underway_.emplace_back();
        }
        const std::uint32_t index = free_.back();
        free_.pop_back();
        underway_[index] = {message, flits};
        return index;
    }

    void send(const Message& message) {
        const auto post = [&](Header header, std::uint32_t index) {
            header.message = index;
            network_.send(message.source, std::move(header), message.flits);
        };
        if (message.group == no_index) {
            post(routing_.address(message.source, message.destination), enrol(message, 1));
            return;
        }
        const std::vector<EndpointIndex>& receivers = workload_.groups[message.group].receivers;
        const std::size_t count =
            receivers.size() - (std::ranges::binary_search(receivers, message.source) ? 1 : 0);
        if (count == 0) return;
        const std::uint32_t index = enrol(message, count);
        if (!plan_.by_unicast) {
            pass_on(message.source, index);
            return;
        }
        // Each sender begins after itself, so that they do not all begin with one receiver.
        const auto first = static_cast<std::size_t>(
            std::ranges::upper_bound(receivers, message.source) - receivers.begin());
        for (std::size_t turn = 0; turn < count; ++turn)
            post(routing_.address(message.source, receivers[(first + turn) % receivers.size()]),
                 index);
    }

    void pass_on(EndpointIndex holder, std::uint32_t index) {
        const Message& message = underway_[index].message;
        sends_.clear();
        routing_.pass_on(holder, message.source, message.group, sends_);
        for (Header& header : sends_) {
            header.message = index;
            header.is_multicast = true;
            network_.send(holder, std::move(header), message.flits);
        }
    }

    void deliver(const Network::Delivery& delivery, Time now) {
        auto& [message, flits_to_come] = underway_[delivery.message];
        const bool is_multicast = message.group != no_index && !plan_.by_unicast;
        if (is_multicast && delivery.ends_message && delivery.receiver != message.source)
            pass_on(delivery.receiver, delivery.message);
        if (is_multicast && !std::ranges::binary_search(workload_.groups[message.group].receivers,
                                                        delivery.receiver))
            return;
        result_.flits_delivered += delivery.flits;
        if (is_measured(now)) {
            accepted_ += delivery.flits;
            accepted_from_[message.source] += delivery.flits;
        }
        last_arrival_ = now;
        if (delivery.ends_message && is_measured(message.time)) {
            ++copies_;
            latency_of_copies_ += now - message.time;
        }
        if ((flits_to_come -= delivery.flits) > 0) return;
        if (is_measured(message.time)) latencies_.push_back(now - message.time);
        if (is_measured(message.time) && message.group != no_index) {
            ++multicasts_;
            latency_of_multicasts_ += now - message.time;
        }
        // Copies for the members of merged groups may still be under way, and name this message.
        if (!is_multicast) free_.push_back(delivery.message);
    }

    void sum_up_flits() {
        Measures& measures = result_.measures;
        measures.cycles = static_cast<double>(last_arrival_);
        measures.flits_lost = static_cast<double>(result_.flits_due - result_.flits_delivered);
        measures.latency_of_a_copy =
            static_cast<double>(latency_of_copies_) / std::max(1.0, static_cast<double>(copies_));
        const auto window =
            static_cast<double>(std::max<Time>(1, scripted_ ? last_arrival_ : plan_.window));
        const unsigned hosts = std::max(1U, fabric_.host_count());
        measures.offered = static_cast<double>(offered_) / window / hosts;
        measures.throughput = static_cast<double>(accepted_) / window / hosts;
        double links = 0;
        double flits = 0;
        for (LinkIndex link = 0; link < fabric_.link_count(); ++link) {
            if (!fabric_.links()[link].leads_to_switch()) continue;
            const auto sent = static_cast<double>(flits_after_[link] - flits_before_[link]);
            measures.link_use_max = std::max(measures.link_use_max, sent / window);
            flits += sent;
            ++links;
        }
        measures.link_use_mean = flits / window / std::max(1.0, links);
        measures.link_flits_per_delivered = flits / std::max(1.0, static_cast<double>(accepted_));
    }

    void sum_up_jobs() {
        double flits = 0;
        double nodes = 0;
        for (const auto& [node_count, senders] : workload_.jobs) {
            const auto accepted = [&](EndpointIndex port) { return accepted_from_[port]; };
            flits +=
                static_cast<double>(node_count * accepted(std::ranges::min(senders, {}, accepted)));
            nodes += node_count;
        }
        result_.measures.job_pace =
            flits / std::max(1.0, nodes * static_cast<double>(plan_.window));
    }

    void sum_up_latencies() {
        if (latencies_.empty()) return;
        Measures& measures = result_.measures;
        const auto percentile = [&](std::size_t percent) {
            const auto place =
                latencies_.begin() +
                static_cast<std::ptrdiff_t>((latencies_.size() * percent + 99) / 100 - 1);
            std::ranges::nth_element(latencies_, place);
            return static_cast<double>(*place);
        };
        measures.messages = static_cast<double>(latencies_.size());
        measures.latency_mean =
            std::accumulate(latencies_.begin(), latencies_.end(), 0.0) / measures.messages;
        measures.latency_of_multicasts = static_cast<double>(latency_of_multicasts_) /
                                         std::max(1.0, static_cast<double>(multicasts_));
        measures.latency_median = percentile(50);
        measures.latency_99 = percentile(99);
        measures.latency_max = percentile(100);
    }

    const Fabric& fabric_;
    const Routing& routing_;
    const Workload& workload_;
    const RunPlan& plan_;
    Network network_;
    unsigned host_delay_;
    bool scripted_;
    Time start_;
    Time end_;

    std::vector<std::uint64_t> accepted_from_;  ///< By port.
    std::vector<Underway> underway_;
    std::vector<std::uint32_t> free_;
    std::vector<Time> latencies_;
    std::vector<std::uint64_t> flits_before_;
    std::vector<std::uint64_t> flits_after_;
    std::vector<Header> sends_;
    std::uint64_t copies_ = 0;
    Time latency_of_copies_ = 0;
    std::uint64_t multicasts_ = 0;
    Time latency_of_multicasts_ = 0;
    std::uint64_t offered_ = 0;
    std::uint64_t accepted_ = 0;
    Time last_arrival_ = 0;
    RunResult result_;
};

}  // namespace

void require_possible_load(double load) {
    if (!(load > 0 && load <= 1))
        throw InputError(
            "the load must be above 0 and at most 1, since a host sends one flit in a cycle");
}

RunResult simulate(const Fabric& fabric, const Routing& routing, const Parameters& parameters,
                   const Workload& workload, const RunPlan& plan) {
    require_possible_load(plan.load);
    return Run(fabric, routing, parameters, workload, plan).finish();
}

}  // namespace ibweave
