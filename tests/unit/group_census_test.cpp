#include "control/group_census.hpp"

#include <random>

#include "harness/expectations.hpp"
#include "harness/text.hpp"

namespace ibweave::testing {

namespace {

/// They lie in a row, over a carry into the last byte but one.
Mgid census_mgid(unsigned place) {
    return *as_mgid(fmt::format("ff12:4957::{:x}", 0xF0 + place));
}

}  // namespace

TEST(GroupCensus, ItsRunsLoseNothing) {
    for (unsigned seed = 0; seed < 100; ++seed) {
        std::mt19937 random(seed);
        std::vector<GroupRule> rules{{.mgid = census_mgid(0), .prefix_length = 32}};
        SaHoldings sa{100, 50};
        std::uint64_t promised = 0;
        for (unsigned place = 0, kind = 0; place < 40; ++place) {
            if (random() % 4 == 0) kind = random() % 16;
            const bool has_rule = (kind & 1) != 0;
            const bool exists = (kind & 2) != 0;
            if (has_rule)
                rules.push_back({.mgid = census_mgid(place), .name = std::to_string(kind & 4)});
            if (exists) sa.groups[census_mgid(place)] = (kind & 8) != 0;
            promised += has_rule && !exists ? 1 : 0;
        }
        rules.push_back(rules.back());
        const Status::Multicast counted = count_groups(rules, sa);
        EXPECT_EQ(counted.mlids_left(), 50 - promised) << seed;
        EXPECT_EQ(holdings_in(counted).groups, sa.groups) << seed;
        EXPECT_LT(counted.groups.size(), 25U) << seed;
    }
}

TEST(GroupCensus, TheSampleOfTheStatusOpensWhole) {
    const std::string text = sample("status-1-groups/ibweave.status");
    std::istringstream input(text);
    const Status status = read_status(input, "sample");
    EXPECT_EQ(holdings_in(status.multicast.value()).groups.size(), 5U);
    std::ostringstream output;
    write_status(output, status);
    EXPECT_EQ(output.str(), text);
}

}  // namespace ibweave::testing
