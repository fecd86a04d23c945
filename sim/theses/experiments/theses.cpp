#include "theses/experiments/theses.hpp"

#include <array>

namespace ibweave {

std::span<const Experiment> all_experiments() {
    static constexpr std::array experiments{
        Experiment{"mlid-unicast",
                   "MLID multicast beats unicast in all one-to-many and many-to-many cases",
                   mlid_against_unicast},
        Experiment{"mlid-shared",
                   "Against one shared tree, MLID multicast is equal one-to-many, and better "
                   "many-to-many, all-to-many and many-to-all",
                   mlid_against_shared_tree},
        Experiment{"partition-speed",
                   "Partitions are significantly better than U-torus and U-mesh in many settings",
                   partitions_against_baselines},
        Experiment{"partition-balance", "Load balancing matters more under hot spots",
                   partition_balancing},
        Experiment{"tolerant-delivery",
                   "The tree stays connected and deadlock-free with up to k faults",
                   tolerant_delivery},
        Experiment{"tolerant-throughput",
                   "Under adjacent traffic, throughput is above that of unicast, MLID and HWm",
                   tolerant_throughput},
        Experiment{"tolerant-latency",
                   "Under random traffic, latency is above that of unicast, and below that of MLID "
                   "and HWm",
                   tolerant_latency},
        Experiment{"tolerant-degradation", "Faults degrade it gracefully", tolerant_degradation},
        Experiment{"hypercube-types", "Almost all hypercube variants are of the last of six types",
                   hypercube_types},
        Experiment{"hypercube-multicast",
                   "Closest-image multicast beats the algorithms made for hypercubes",
                   hypercube_multicast},
        Experiment{"hypercube-embedding",
                   "Both methods embed a binary tree round O(n) faults, with dilation 4, "
                   "congestion 1, expansion 2 and load 1",
                   hypercube_embedding},
        Experiment{
            "torus-switching",
            "Virtual cut-through is best in latency and throughput, and its parameters matter",
            torus_switching},
        Experiment{"torus-adaptive", "Partially adaptive routing lowers latency somewhat",
                   torus_adaptivity},
        Experiment{"torus-packet-copy", "Packet copy greatly improves the use of channels",
                   torus_packet_copy},
        Experiment{"torus-deadlock", "All the torus's routing algorithms are deadlock-free",
                   torus_deadlock_freedom}};
    return experiments;
}

}  // namespace ibweave
