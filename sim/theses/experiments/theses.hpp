#pragma once

#include <span>

#include "theses/experiments/experiment.hpp"

namespace ibweave {

/// Each of the functions below, with its name and the claim that it tests.
std::span<const Experiment> all_experiments();

// fat_tree.cpp
Design mlid_against_unicast(Size size);
Design mlid_against_shared_tree(Size size);

// partitioning.cpp
Design partitions_against_baselines(Size size);
Design partition_balancing(Size size);

// fault_tolerance.cpp
Design tolerant_delivery(Size size);
Design tolerant_throughput(Size size);
Design tolerant_latency(Size size);
Design tolerant_degradation(Size size);

// hypercubes.cpp
Design hypercube_types(Size size);
Design hypercube_multicast(Size size);
Design hypercube_embedding(Size size);

// torus.cpp
Design torus_switching(Size size);
Design torus_adaptivity(Size size);
Design torus_packet_copy(Size size);
Design torus_deadlock_freedom(Size size);

}  // namespace ibweave
