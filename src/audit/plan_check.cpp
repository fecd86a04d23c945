// Idea. A planned cable is looked for at the switch ports that its ends name. If one of those has
// another cable, or its host is elsewhere, it is miswired, and otherwise absent. Cables that no
// planned one has accounted for are unplanned.
//
// Cost. A few lookups for each cable.

#include "audit/plan_check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "audit/plan_names.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace ibweave {

namespace {

std::string in_words(const PlannedEnd& end) {
    return PlanNames::names_a_switch_port(end) ? quote(end.device) + " " + escape(end.port)
                                               : quote(end.port);
}

bool is_first_end(const Fabric& fabric, LinkIndex link) {
    return !fabric.links()[link].leads_to_switch() || link < fabric.reverse(link);
}

class PlanChecker {
public:
    explicit PlanChecker(const Fabric& fabric)
        : fabric_(fabric), names_(fabric), is_planned_(fabric.link_count()) {}

    std::vector<Flaw> run(const CablingPlan& plan) && {
        std::set<std::pair<std::string, std::string>> seen;
        for (const PlannedCable& cable : plan) {
            if (seen.insert(
                        std::minmax(PlanNames::key_of(cable.start), PlanNames::key_of(cable.end)))
                    .second)
                check(cable);
        }
        for (LinkIndex link = 0; link < fabric_.link_count(); ++link) {
            if (!is_planned_[link] && names_.belongs_in_a_plan(link) &&
                is_first_end(fabric_, link) &&
                (fabric_.links()[link].leads_to_switch() ? has_switch_cables_ : has_hosts_))
                flaws_.push_back(
                    {FlawKind::Unplanned, link, cable_name(fabric_, link) + " is not in the plan"});
        }
        return std::move(flaws_);
    }

private:
    /// The switch ports that an end names, and the ones that lead to it.
    struct Found {
        std::vector<LinkIndex> at;
        std::vector<LinkIndex> toward;
    };

    Found find(const PlannedEnd& end) const {
        Found found{names_.switch_ports(end), names_.links_to_hosts(end)};
        for (const LinkIndex link : found.at) {
            if (fabric_.links()[link].leads_to_switch())
                found.toward.push_back(fabric_.reverse(link));
        }
        if (!found.at.empty()) std::ranges::sort(found.toward);
        return found;
    }

    void account_for(LinkIndex link) {
        is_planned_[link] = true;
        if (fabric_.links()[link].leads_to_switch()) is_planned_[fabric_.reverse(link)] = true;
    }

    void check(const PlannedCable& cable) {
        const Found start = find(cable.start);
        const Found end = find(cable.end);
        for (const auto& [near, far] : {std::tie(start, end), std::tie(end, start)}) {
            for (const LinkIndex link : near.at) {
                if (!std::ranges::binary_search(far.toward, link)) continue;
                (fabric_.links()[link].leads_to_switch() ? has_switch_cables_ : has_hosts_) = true;
                return account_for(link);
            }
        }
        if (start.at.size() > 1 || end.at.size() > 1)
            throw InputError("{}: several switches are called {}; name it by its GUID",
                             cable.origin,
                             quote(start.at.size() > 1 ? cable.start.device : cable.end.device));
        const bool joins_switches = PlanNames::names_a_switch_port(cable.start) &&
                                    PlanNames::names_a_switch_port(cable.end);
        (joins_switches ? has_switch_cables_ : has_hosts_) = true;
        report(cable, start, end);
    }

    void report(const PlannedCable& cable, const Found& start, const Found& end) {
        const std::string planned =
            fmt::format("{} should be cabled to {}{}", in_words(cable.start), in_words(cable.end),
                        cable.origin.empty() ? "" : " (" + cable.origin + ")");
        std::vector<LinkIndex> ports = start.at;
        ports.insert(ports.end(), end.at.begin(), end.at.end());
        std::vector<LinkIndex> others = ports;
        for (const Found* found : {&start, &end}) {
            if (found->at.empty() && found->toward.size() == 1)
                others.push_back(found->toward.front());
        }
        std::erase_if(others, [&](LinkIndex link) { return !names_.belongs_in_a_plan(link); });
        std::string instead;
        for (const LinkIndex link : others) {
            account_for(link);
            instead +=
                (instead.empty() ? ", but the fabric has " : ", and ") + cable_name(fabric_, link);
        }
        if (!others.empty())
            flaws_.push_back({FlawKind::Miswired, others.front(), planned + instead});
        else
            flaws_.push_back({FlawKind::PlannedButAbsent, ports.empty() ? no_index : ports.front(),
                              planned + (ports.empty() ? ", but neither is in the fabric"
                                                       : ", but no cable is there"),
                              ports.size() == 2 ? fabric_.links()[ports.back()].owner : no_index});
    }

    const Fabric& fabric_;
    PlanNames names_;
    std::vector<bool> is_planned_;  ///< By link.
    bool has_hosts_ = false;
    bool has_switch_cables_ = false;
    std::vector<Flaw> flaws_;
};

}  // namespace

CablingPlan plan_of(const Fabric& fabric) {
    const PlanNames names(fabric);
    CablingPlan plan;
    for (LinkIndex link = 0; link < fabric.link_count(); ++link) {
        if (names.belongs_in_a_plan(link) && is_first_end(fabric, link))
            plan.push_back({names.near_end(link), names.far_end(link)});
    }
    return plan;
}

std::vector<Flaw> compare_with_plan(const Fabric& fabric, const CablingPlan& plan) {
    return PlanChecker(fabric).run(plan);
}

}  // namespace ibweave
