#include "plan/preparation.hpp"

namespace ibweave {

std::unique_ptr<Preparation> prepare_for_faults(std::shared_ptr<const Sweep> sweep) {
    if (!sweep->scene().usable.is_whole()) return nullptr;
    const Request& request = sweep->scene().request;
    const ProvenLfts& lfts = sweep->lfts();
    const auto repair = lfts.engine->prepare_repair(request, *lfts.own, *sweep->state());
    if (!repair) return nullptr;
    return std::make_unique<Preparation>(
        Preparation{std::move(sweep),
                    {request.fabric, request.lids, lfts.whole->lfts, request.workers},
                    std::move(*repair)});
}

}  // namespace ibweave
