// Carries drains from one master to the next.
//
// Idea. After a plain restart the policy rules. At a takeover, all that the state or the switches
// show as drained is inherited, until the policy names the part and so takes it on. A drain that
// was once done, but whose part another ibweave has since put back into service, has lapsed, until
// the policy stops naming the part. So the operator can undo either by two edits.
//
// Invariant. The ledger ends no drain by itself unless its part carries traffic already, or the
// switches hold the very tables of a master that had ended it.
//
// Cost. A few passes over the LFTs at a takeover. Later, a look-up of each name.

#include "control/drain_ledger.hpp"

#include "control/former_master.hpp"
#include "drain/drain_names.hpp"
#include "formats/config/policy_file.hpp"

namespace ibweave {

namespace {

std::vector<std::string> names_in(std::span<const StoredDrain> drains,
                                  std::optional<DrainSource> source = {}) {
    std::vector<std::string> names;
    for (const StoredDrain& drain : drains) {
        if (drain.source == source.value_or(drain.source)) names.push_back(drain.name);
    }
    return names;
}

std::set<std::string> names_done_in(const Sweep& sweep) {
    std::set<std::string> names;
    for (const Drain& drain : sweep.drains()) {
        if (is_done(drain)) names.insert(drain.name);
    }
    return names;
}

}  // namespace

void DrainLedger::resume(const std::optional<StoredState>& stored, Author author, LastMaster last) {
    resumption_ = {author, last};
    record_ = stored && stored->sm ? stored->sm->drains : DrainRecord{};
    if (!stored || stored->sm) return;
    for (const std::string& name : drains_behind(stored->state))
        record_.asked.push_back({name, DrainSource::Policy, true});
}

std::vector<std::string> DrainLedger::decide(const Observation& observation,
                                             const std::vector<std::string>* policy,
                                             std::vector<std::string>& causes) {
    const std::vector<std::string> earlier = names_in(record_.asked);
    if (policy != nullptr) follow(observation, *policy);
    std::vector<std::string> names = names_in(record_.asked);
    if (names != earlier) causes.emplace_back("the policy's drains");
    return names;
}

void DrainLedger::take_over(const Observation& observation, const UnicastState* state,
                            const std::vector<std::string>* policy) {
    const FormerMaster former(observation, state);
    const DrainNames parts(*observation.survey.fabric, observation.lids);
    const bool is_foreign = resumption_->author == Author::Another;
    const bool is_takeover = is_foreign || resumption_->last == LastMaster::AnotherPort;
    // What has routed from this port meanwhile was a stock engine, even if its tables equal ours.
    const bool is_restart = !is_foreign && resumption_->last == LastMaster::ThisPort;
    const auto has_ended = [&](const Drain& drain) {
        return !is_restart && former.has_ended(drain);
    };
    const auto is_inherited = [&](const StoredDrain& drain, const Drain& found) {
        const bool is_unused = found.state != Drain::State::Refused && !former.uses(found);
        if (drain.is_done) return is_takeover || (former.has_routed() && !former.uses(found));
        return is_unused && (is_takeover || (former.has_routed() && !is_restart));
    };
    // The routes of a drain that has ended may still wait, so that the part is not in use yet.
    if (is_foreign)
        std::ranges::copy_if(record_.ended, std::back_inserter(record_.lapsed),
                             [&](const std::string& name) {
                                 return !former.has_routed() || has_ended(parts.find(name));
                             });
    std::vector<StoredDrain> next;
    for (StoredDrain drain : record_.asked) {
        const Drain found = parts.find(drain.name);
        if (drain.is_done && has_ended(found)) {
            record_.lapsed.push_back(drain.name);
            continue;
        }
        if (is_inherited(drain, found)) drain.source = DrainSource::FormerMaster;
        next.push_back(std::move(drain));
    }
    std::vector<std::string> known = names_in(next);
    if (policy != nullptr)
        std::ranges::copy_if(*policy, std::back_inserter(known), [&](const std::string& name) {
            return !former.uses(parts.find(name));
        });
    for (const std::string& name : former.find_drains_beside(known, is_restart))
        next.push_back({name, DrainSource::FormerMaster, true});
    replace_asked(std::move(next));
    resumption_.reset();
}

void DrainLedger::follow(const Observation& observation, const std::vector<std::string>& policy) {
    std::vector<std::string> inherited = names_in(record_.asked, DrainSource::FormerMaster);
    std::vector<std::string> obeyed = policy;
    if (!inherited.empty() || !record_.lapsed.empty()) {
        const DrainNames parts(*observation.survey.fabric, observation.lids);
        std::erase_if(inherited, parts.matcher(policy));
        const auto has_lapsed = parts.matcher(std::exchange(record_.lapsed, {}));
        std::ranges::copy_if(policy, std::back_inserter(record_.lapsed), has_lapsed);
        std::erase_if(obeyed, has_lapsed);
    }
    std::vector<StoredDrain> next;
    next.reserve(inherited.size() + obeyed.size());
    for (std::string& name : inherited)
        next.push_back({std::move(name), DrainSource::FormerMaster});
    for (std::string& name : obeyed) next.push_back({std::move(name), DrainSource::Policy});
    replace_asked(std::move(next));
}

void DrainLedger::replace_asked(std::vector<StoredDrain> next) {
    std::map<std::string, bool> was_done;
    for (const StoredDrain& drain : record_.asked) was_done[drain.name] = drain.is_done;
    std::set<std::string> names;
    for (StoredDrain& drain : next) {
        names.insert(drain.name);
        drain.is_done |= was_done[drain.name];
    }
    for (const auto& [name, is_done] : was_done) {
        if (!names.contains(name)) record_.ended.push_back(name);
    }
    std::erase_if(record_.ended, [&](const std::string& name) { return names.contains(name); });
    if (record_.ended.size() > most_drains)
        record_.ended.erase(record_.ended.begin(), record_.ended.end() - most_drains);
    record_.asked = std::move(next);
}

void DrainLedger::note_commit(const Sweep& sweep) {
    const std::set<std::string> done = names_done_in(sweep);
    for (StoredDrain& drain : record_.asked) drain.is_done &= done.contains(drain.name);
}

void DrainLedger::note_confirmation(const Sweep& sweep) {
    const std::set<std::string> done = names_done_in(sweep);
    for (StoredDrain& drain : record_.asked) drain.is_done = done.contains(drain.name);
}

}  // namespace ibweave
