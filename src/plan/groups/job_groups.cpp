#include "plan/groups/job_groups.hpp"

#include "demand/job_list.hpp"
#include "support/errors.hpp"

namespace ibweave {

namespace {

constexpr unsigned job_signature = before_job_groups[2] << 8 | before_job_groups[3];

/// ff12:4957:PKEY:JOB:JOB:JOB:SPARE:TREE.
Mgid mgid_of_tree(const JobGroupsRequest& request, bool is_spare, std::size_t tree) {
    const std::uint64_t job = number(id_of({request.job}));
    const std::array<std::uint64_t, 8> words{
        0xFF12,    job_signature, request.pkey | 0x8000U, job >> 32,
        job >> 16, job,           is_spare ? 1U : 0U,     tree};
    Mgid mgid{};
    for (std::size_t place = 0; place < mgid.size(); ++place)
        mgid[place] = static_cast<std::uint8_t>(words[place / 2] >> (place % 2 == 0 ? 8 : 0));
    return mgid;
}

}  // namespace

std::vector<GroupRule> rules_for_job(const Fabric& fabric, std::span<const EndpointIndex> senders,
                                     const JobGroupsRequest& request) {
    const std::size_t trees =
        std::min<std::size_t>(request.trees.value_or(no_index), senders.size());
    const std::size_t all = request.has_spares ? 2 * trees : trees;
    if ((request.pkey & 0x7FFF) == 0)
        throw InputError("no partition has the P_Key {:#06x}", request.pkey);
    if (all > multicast_lid_count)
        throw InputError("that takes {} MLIDs, and a subnet has {}; ask for fewer with --trees",
                         all, multicast_lid_count);
    std::vector<GroupRule> rules(all);
    for (std::size_t index = 0; index < all; ++index) {
        GroupRule& rule = rules[index];
        const std::size_t tree = index % trees;
        rule.name = request.job;
        rule.mgid = mgid_of_tree(request, index >= trees, tree);
        if (index >= trees) rule.spare_of = rules[tree].mgid;
        for (std::size_t sender = tree; sender < senders.size(); sender += trees)
            rule.senders.push_back(to_string(fabric.endpoints()[senders[sender]].guid));
        rule.mode = rule.senders.size() == 1 ? GroupMode::PerSource : GroupMode::PerRoot;
    }
    return rules;
}

bool is_of_job(const Mgid& mgid, const std::string& job) {
    const Mgid first = mgid_of_tree({job, pkey_of_job_group(mgid).value_or(0)}, false, 0);
    return std::equal(first.begin(), first.end() - 4, mgid.begin());
}

std::optional<std::uint16_t> pkey_of_job_group(const Mgid& mgid) {
    const auto word = [&](std::size_t place) {
        return static_cast<std::uint16_t>(mgid[2 * place] << 8 | mgid[2 * place + 1]);
    };
    return word(1) == job_signature ? std::optional(word(2)) : std::nullopt;
}

}  // namespace ibweave
