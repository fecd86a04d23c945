#include "theses/experiments/experiment.hpp"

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

}  // namespace ibweave
