#pragma once

#include <cstdint>
#include <functional>
#include <random>
#include <vector>

#include "network/parameters.hpp"
#include "tables/mfts.hpp"

namespace ibweave {

struct Message {
    Time time = 0;
    EndpointIndex source = no_index;
    EndpointIndex destination = no_index;  ///< Or else it is for all other receivers of `group`.
    std::uint32_t group = no_index;
    std::uint32_t flits = 0;
};

/// Who sends to whom, in one run.
struct Workload {
    std::vector<Group> groups;

    /// Messages at fixed times, in order. The run then lasts until the last has arrived.
    std::vector<Message> script;

    /// Otherwise each of these offers messages at random times, and `aim` addresses them.
    std::vector<Message> sources;
    std::function<void(Message&, std::mt19937_64&)> aim;

    struct Job {
        unsigned node_count = 0;
        std::vector<EndpointIndex> senders;
    };
    std::vector<Job> jobs;
};

/// Uniform from 0 to 1, and the same with every standard library.
inline double draw_fraction(std::mt19937_64& random) {
    return static_cast<double>(random() >> 11) * 0x1p-53;
}

}  // namespace ibweave
