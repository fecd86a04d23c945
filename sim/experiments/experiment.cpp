#include "experiments/experiment.hpp"

#include <array>

#include "experiments/fat_tree.hpp"
#include "experiments/torus.hpp"

namespace ibweave {

std::string_view to_string(Verdict verdict) {
    return verdict == Verdict::Confirmed ? "confirmed"
           : verdict == Verdict::Partly  ? "partly"
                                         : "failed";
}

Verdict verdict_of(std::size_t holding, std::size_t cases) {
    return holding == cases      ? Verdict::Confirmed
           : 2 * holding > cases ? Verdict::Partly
                                 : Verdict::Failed;
}

std::span<const Experiment> all_experiments() {
    static constexpr std::array experiments{
        Experiment{"mlid-unicast",
                   "MLID multicast beats unicast in all one-to-many and many-to-many cases",
                   mlid_against_unicast},
        Experiment{"mlid-shared",
                   "Against one shared tree, MLID multicast is equal one-to-many, and better "
                   "many-to-many, all-to-many and many-to-all",
                   mlid_against_shared_tree},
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
