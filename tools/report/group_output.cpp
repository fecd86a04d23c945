#include "tools/report/group_output.hpp"

#include <fmt/format.h>

#include "support/text.hpp"

namespace ibweave {

namespace {

struct GroupTally {
    std::string label;
    bool is_in_policy = false;
    std::uint64_t count = 0;
    std::uint64_t empty = 0;
};

std::vector<GroupTally> tally_groups(const Status::Multicast& multicast) {
    std::vector<GroupTally> tallies;
    std::map<std::string, std::size_t> places;
    for (const Status::GroupRun& run : multicast.groups) {
        const std::string label =
            run.name.empty() ? run.mgid + (run.count > 1 ? " and on" : "") : quote(run.name);
        const auto [place, is_new] = places.emplace(label, tallies.size());
        if (is_new) tallies.push_back({label, run.is_in_policy});
        tallies[place->second].count += run.count;
        tallies[place->second].empty += run.has_members ? 0 : run.count;
    }
    return tallies;
}

std::string describe_tally(const GroupTally& tally) {
    std::string state = " with members";
    if (tally.empty > 0) state = fmt::format(", {} of them with no members", tally.empty);
    if (tally.empty == tally.count) state = " with no members";
    return fmt::format("{}: {} group{}{}{}", tally.label, tally.count, tally.count == 1 ? "" : "s",
                       state, tally.is_in_policy ? "" : ", but not in the policy");
}

}  // namespace

std::vector<std::string> describe_groups(const Status::Multicast& multicast) {
    std::vector<std::string> lines;
    for (const GroupTally& tally : tally_groups(multicast)) lines.push_back(describe_tally(tally));
    return lines;
}

std::vector<std::string> describe_empty_groups(const Status::Multicast& multicast) {
    std::vector<std::string> lines;
    for (const GroupTally& tally : tally_groups(multicast)) {
        if (tally.is_in_policy && tally.empty > 0) lines.push_back(describe_tally(tally));
    }
    return lines;
}

std::string describe_mlids(const Status::Multicast& multicast) {
    return fmt::format("{} of {} are left; {} in use, and {} promised to the policy's groups",
                       multicast.mlids_left(), multicast.mlids, multicast.mlids_used,
                       multicast.mlids_promised());
}

}  // namespace ibweave
