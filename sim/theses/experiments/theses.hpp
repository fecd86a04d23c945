#pragma once

#include <span>

#include "theses/experiments/experiment.hpp"

namespace ibweave {

/// Each of the functions below, with its name and the claim that it tests.
std::span<const Experiment> all_experiments();

// fat_tree.cpp
Finding mlid_against_unicast(const Workers& workers);
Finding mlid_against_shared_tree(const Workers& workers);

// partitioning.cpp
Finding partitions_against_baselines(const Workers& workers);
Finding partition_balancing(const Workers& workers);

// fault_tolerance.cpp
Finding tolerant_delivery(const Workers& workers);
Finding tolerant_throughput(const Workers& workers);
Finding tolerant_latency(const Workers& workers);
Finding tolerant_degradation(const Workers& workers);

// hypercubes.cpp
Finding hypercube_types(const Workers& workers);
Finding hypercube_multicast(const Workers& workers);
Finding hypercube_embedding(const Workers& workers);

// torus.cpp
Finding torus_switching(const Workers& workers);
Finding torus_adaptivity(const Workers& workers);
Finding torus_packet_copy(const Workers& workers);
Finding torus_deadlock_freedom(const Workers& workers);

}  // namespace ibweave
