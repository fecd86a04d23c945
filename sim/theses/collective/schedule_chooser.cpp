// Chooses among schedules by running them.
//
// Idea. Which partition is fastest depends on whether start-ups, ports or links are the limit, and
// often none is. So each candidate is simulated, and no estimate stands in for that.
//
// Cost. At most two simulations for each of up to twelve candidates.

#include "theses/collective/schedule_chooser.hpp"

#include "support/errors.hpp"
#include "topology/recognise/grid_lines.hpp"

namespace ibweave {

namespace {

/// Larger blocks leave too few of them to distribute over.
constexpr std::size_t most_dilations_weighed = 3;

std::vector<unsigned> dilations_to_try(const std::optional<Embedding>& grid,
                                       const ScheduleWishes& wishes) {
    if (wishes.dilation) return {*wishes.dilation};
    std::vector<unsigned> dilations =
        grid ? possible_dilations(grid->grid) : std::vector<unsigned>();
    dilations.resize(std::min(dilations.size(), most_dilations_weighed));
    return dilations;
}

}  // namespace

ScheduleChooser::ScheduleChooser(const Fabric& fabric, const OnePortModel& model)
    : fabric_(fabric), model_(model), grid_(find_grid(fabric)), blocks_(fabric) {}

bool ScheduleChooser::has_whole_grid() const {
    return grid_ && GridLines(SwitchGraph(fabric_), *grid_).is_whole();
}

void ScheduleChooser::use_tables(TableSet tables) {
    tables_ = std::make_shared<TableRouting>(fabric_, std::move(tables));
}

std::vector<ScheduleRequest> ScheduleChooser::candidates(const ScheduleWishes& wishes) const {
    using enum PartitionType;
    const std::vector<unsigned> dilations = dilations_to_try(grid_, wishes);
    if (wishes.type)
        return {{*wishes.type, dilations.empty() ? 2 : dilations.front(),
                 wishes.balancing.value_or(Balancing::Even), wishes.seed}};
    std::vector<ScheduleRequest> requests;
    const auto add = [&](PartitionType type, unsigned dilation) {
        for (const Balancing balancing : {Balancing::Even, Balancing::Random, Balancing::Off}) {
            if (wishes.balancing ? balancing != wishes.balancing : balancing == Balancing::Random)
                continue;
            if (type != One || balancing != Balancing::Off)
                requests.push_back({type, dilation, balancing, wishes.seed});
        }
    };
    if (!wishes.dilation) {
        requests.emplace_back();
        add(Leaves, 0);
        if (!grid_) add(Subtrees, 0);
    }
    for (const unsigned dilation : dilations) {
        add(One, dilation);
        add(Two, dilation);
    }
    return requests;
}

SendSchedule ScheduleChooser::plan(SendSchedule multicasts, const ScheduleRequest& request) const {
    if (is_dilated(request.type) && !grid_)
        throw RoutingError(
            "dilations and the types I to IV need a torus or mesh, and the fabric is neither; the "
            "partitions leaves, subtrees and none would work");
    return grid_ && request.type < PartitionType::Leaves
               ? plan_sends(fabric_, *grid_, std::move(multicasts), request)
               : plan_block_sends(fabric_, blocks_, std::move(multicasts), request);
}

Measures ScheduleChooser::time(const SendSchedule& schedule, Carrier carrier) const {
    const RunResult run = carrier == Carrier::Tables
                              ? simulate_schedule(fabric_, tables_, schedule, model_)
                              : simulate_schedule(fabric_, grid_.value(), schedule, model_);
    if (!run.deadlock.empty()) throw RoutingError("the schedule deadlocks: {}", run.deadlock);
    return run.measures;
}

ScheduleChooser::Choice ScheduleChooser::choose(const SendSchedule& multicasts,
                                                std::span<const ScheduleRequest> requests,
                                                bool in_thesis_network_too,
                                                const Workers& workers) const {
    const auto cycles_of = [&](std::size_t index, Carrier carrier) {
        return time(plan(multicasts, requests[index]), carrier).cycles;
    };
    Choice choice{.cycles = std::vector<double>(requests.size())};
    workers.for_each(requests.size(), [&](std::size_t index, unsigned) {
        choice.cycles[index] = cycles_of(index, Carrier::Tables);
    });
    std::optional<double> to_match;
    for (const std::size_t index : sorted_indices(
             requests.size(), {}, [&](std::size_t some) { return choice.cycles[some]; })) {
        choice.fastest = index;
        if (index == 0 || !in_thesis_network_too) break;
        if (!to_match) to_match = cycles_of(0, Carrier::ThesisNetwork);
        if (cycles_of(index, Carrier::ThesisNetwork) <= to_match) break;
    }
    return choice;
}

}  // namespace ibweave
