#pragma once

#include "network/table_routing.hpp"
#include "support/parallel.hpp"
#include "theses/collective/block_planner.hpp"
#include "traffic/one_port.hpp"

namespace ibweave {

/// Flits in the sends of one schedule, up to which candidates are weighed.
inline constexpr std::uint64_t most_flits_weighed = 10'000'000;

/// What the user has fixed of a request. The rest is chosen.
struct ScheduleWishes {
    std::optional<PartitionType> type;
    std::optional<unsigned> dilation;
    std::optional<Balancing> balancing;
    std::uint64_t seed = 1;
};

enum class Carrier : std::uint8_t { Tables, ThesisNetwork };

/// Plans and times the schedules of one fabric, which must outlive it.
class ScheduleChooser {
public:
    ScheduleChooser(const Fabric& fabric, const OnePortModel& model);

    const std::optional<Embedding>& grid() const { return grid_; }

    /// Whether it can be timed without tables, in the thesis's network.
    bool has_whole_grid() const;

    /// Those in the switches. Schedules are timed on them in the simulator's default network.
    void use_tables(TableSet tables);

    /// Without a type among the wishes, none of them forces a direction. The plainest is first.
    std::vector<ScheduleRequest> candidates(const ScheduleWishes& wishes) const;

    // These throw RoutingError, with what would work.
    SendSchedule plan(SendSchedule multicasts, const ScheduleRequest& request) const;
    Measures time(const SendSchedule& schedule, Carrier carrier) const;

    struct Choice {
        std::size_t fastest = 0;
        std::vector<double> cycles;  ///< By request, on the tables.
    };

    /// With `in_thesis_network_too`, a request that is slower than the first there cannot win.
    Choice choose(const SendSchedule& multicasts, std::span<const ScheduleRequest> requests,
                  bool in_thesis_network_too, const Workers& workers) const;

private:
    const Fabric& fabric_;
    OnePortModel model_;
    std::optional<Embedding> grid_;
    HostBlocks blocks_;
    std::shared_ptr<const TableRouting> tables_;
};

}  // namespace ibweave
