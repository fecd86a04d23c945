#include "command/fixture.hpp"

namespace ibweave::testing {
namespace {

class JobGroups : public Command {
protected:
    void SetUp() override {
        generate("tree", {"mport", "4", "3"});
        scratch.write("policy.json",
                      R"({"drain": ["L3-00001"], "groups": [{"mgid": "ff12::/16", "name": 7}]})");
    }

    static Words groups(const std::string& job, Words more) {
        more.insert(more.begin(), {"--job", job});
        return listing(more);
    }

    static Words listing(Words more = {}) {
        more.insert(more.begin(),
                    {"groups", "--policy", "policy.json", "--wait", "0", "--cache", "."});
        return more;
    }

    nlohmann::json policy() const { return nlohmann::json::parse(scratch.read("policy.json")); }
};

TEST_F(JobGroups, GoBeforeOtherRulesAreReplacedAndLeaveNoTrace) {
    const auto before = policy();
    const auto first =
        json_of(groups("a\"\n", {"tree", "--hosts", "node0000[0-5]", "--spare"}))["groups"];
    ASSERT_EQ(first.size(), 12U);
    EXPECT_EQ(first[6]["spare_of"], first[0]["mgid"]);
    EXPECT_EQ(first[6]["senders"], first[0]["senders"]);
    const auto second =
        json_of(groups("b", {"tree", "--hosts", "node0000[0-4]", "--trees", "2"}))["groups"];
    EXPECT_EQ(second[0]["senders"].size(), 3U);
    EXPECT_NE(second[0]["mgid"], first[0]["mgid"]);
    EXPECT_EQ(policy()["groups"].size(), 15U);
    EXPECT_EQ(policy()["groups"].back(), before["groups"][0]);

    EXPECT_EQ(json_of(groups("a\"\n", {"tree", "--hosts",
                                       "node00000,0x0200000000100001"}))["groups"][0]["mgid"],
              first[0]["mgid"]);
    EXPECT_EQ(policy()["groups"].size(), 4U);
    for (const char* job : {"b", "a\"\n"}) EXPECT_EQ(ibweave(groups(job, {"--remove"})).errors, "");
    EXPECT_EQ(policy(), before);
    EXPECT_THAT(ibweave(groups("b", {"--remove"})).errors, HasSubstr("has no groups"));
}

TEST_F(JobGroups, BadRequestsLeaveThePolicyAloneAndReachNoSa) {
    const std::string mgid =
        json_of(groups("a", {"tree", "--hosts", "node00000"}))["groups"][0]["mgid"];
    const std::string taken = R"({"groups": [{"name": "b", "mgid": ")" + mgid + R"("}]})";
    scratch.write("policy.json", taken);
    expect_refusal(groups("a", {"tree", "--hosts", "node00000"}), 2, "choose another name");
    expect_refusal(groups("c", {"tree", "--hosts", "node0000[0-1],nobody"}), 2, "nobody");
    expect_refusal(groups("c", {"tree"}), 2, "--hosts");
    expect_refusal(groups("c", {"tree", "--hosts", "node00000", "--pkey", "0x10000"}), 2,
                   "at most");
    expect_refusal(groups("c", {"tree", "--hosts", "node00000", "--pkey", "0x8000"}), 2,
                   "no partition");
    expect_refusal(groups("c", {"tree", "--hosts", "L1-00000"}), 2, "is no host");
    expect_refusal({"groups", "--job", "c", "--remove", "--wait", "0", "--policy", "typo"}, 2,
                   "typo");
    expect_refusal(listing({"--remove"}), 2, "--job");
    expect_refusal(listing({"tree", "--hosts", "node00000"}), 2, "--job");
    expect_refusal({"groups", "--cache", "."}, 1, "NOT IN CHARGE");
    EXPECT_EQ(scratch.read("policy.json"), taken);
    expect_refusal({"join"}, 2, "name the groups");
    expect_refusal({"join", "fe80::1"}, 2, "not an MGID");
    expect_refusal({"leave", "ff12::1", "--for", "me"}, 2, "not a port's GUID");
    expect_refusal({"join", "--job", "c", "--policy", "policy.json"}, 2, "has no groups");
}

// `leave` finds the groups of a job that an earlier release has made by its name alone.
TEST_F(JobGroups, TheMgidsOfANameStayTheSame) {
    EXPECT_EQ(json_of(groups("4711", {"tree", "--hosts", "node00000"}))["groups"][0]["mgid"],
              "ff12:4957:ffff:dc2:b5c2:3f0a::");
}

TEST_F(JobGroups, AJobThatDoesNotFitBesideTheOthersIsRefused) {
    const auto job = [](const std::string& name, const std::string& trees,
                        const std::string& room) {
        return groups(name,
                      {"tree", "--hosts", "node000[00-15]", "--trees", trees, "--mft-size", room});
    };
    json_of(job("a\033", "6", "10"));
    const auto before = policy();
    expect_refusal(job("b", "5", "10"), 1, "needs 5 more MLIDs, and 4 of 10 are left");
    EXPECT_EQ(policy(), before);
    json_of(job("b", "4", "10"));
    expect_refusal(job("b", "5", "10"), 1, "does not fit");
    json_of(job("b", "3", "2"));

    const Outcome listed = ibweave(listing({"--mft-size", "10"}));
    EXPECT_EQ(listed.output,
              "Groups     \"b\": 3 groups with no members\n"
              "Groups     \"a\\x1b\": 6 groups with no members\n"
              "MLIDs      1 of 10 are left; 0 in use, and 9 promised to the policy's groups\n");
    EXPECT_THAT(listed.errors, HasSubstr("only what the policy asks for"));
    EXPECT_EQ(json_of(listing())["in_force"], false);
}

TEST_F(JobGroups, OfJobsThatComeAtOnceOnlyAsManyAsFitAreTaken) {
    shell(
        "for job in a b c d e f; do $0 groups tree --job $job --hosts 'node0000[0-3]' --mft-size 9 "
        "--policy policy.json --wait 0 --cache . & done; wait");
    EXPECT_EQ(json_of(listing())["mlids_promised"], 8);
}

}  // namespace
}  // namespace ibweave::testing
