#include "formats/config/policy_edit.hpp"

#include <nlohmann/json.hpp>
#include <set>
#include <sstream>

#include "formats/text/line_reader.hpp"
#include "formats/text/output_directory.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace ibweave {

namespace {

using PolicyJson = nlohmann::ordered_json;

/// `edit` changes the policy and its JSON alike.
void edit_policy(const std::filesystem::path& policy_file,
                 const std::function<void(Policy&, PolicyJson&)>& edit) {
    const std::filesystem::path file = file_to_replace(absolute(policy_file));
    const DirectoryLock lock(file.parent_path(), DirectoryLock::Use::Writing);
    const std::filesystem::file_status earlier = status(file);
    Policy policy;
    PolicyJson json{{"version", 1}};
    if (exists(earlier)) {
        policy = read_file(policy_file, read_policy);
        json = PolicyJson::parse(open_for_reading(policy_file));
    }
    const Policy unedited = policy;
    edit(policy, json);
    if (policy == unedited) return;
    std::stringstream text(json.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) +
                           '\n');
    if (read_policy(text, policy_file) != policy)
        throw InputError(
            "a name that is not UTF-8 cannot go into the policy; use another, or for a switch its "
            "GUID");
    write_file(file.parent_path(),
               {file.filename(), [&](std::ostream& out) { out << text.str(); }});
    if (exists(earlier)) permissions(file, earlier.permissions());
}

PolicyJson rule_json(const GroupRule& rule) {
    PolicyJson entry{
        {"name", rule.name}, {"mgid", to_string(rule.mgid)}, {"senders", rule.senders}};
    if (rule.spare_of) entry["spare_of"] = to_string(*rule.spare_of);
    if (rule.mode == GroupMode::PerRoot) entry["mode"] = "per-root";
    return entry;
}

}  // namespace

void edit_drains(const std::filesystem::path& policy_file,
                 const std::function<void(std::vector<std::string>&)>& edit) {
    edit_policy(policy_file, [&](Policy& policy, PolicyJson& json) {
        edit(policy.drains);
        json["drain"] = policy.drains;
    });
}

void raise_rebalance(const std::filesystem::path& policy_file, bool accepts_losses) {
    edit_policy(policy_file, [&](Policy& policy, PolicyJson& json) {
        json["rebalance"] = ++policy.rebalance;
        if (accepts_losses) json["accept_losses"] = policy.accept_losses = policy.rebalance;
    });
}

std::size_t replace_rules(const std::filesystem::path& policy_file, const std::string& name,
                          std::span<const GroupRule> rules, const PolicyCheck& check) {
    std::size_t taken_out = 0;
    edit_policy(policy_file, [&](Policy& policy, PolicyJson& json) {
        const Policy before = policy;
        policy.rules.assign(rules.begin(), rules.end());
        PolicyJson entries = PolicyJson::array();
        std::set<Mgid> mgids;
        for (const GroupRule& rule : rules) {
            entries.push_back(rule_json(rule));
            mgids.insert(rule.mgid);
        }
        for (std::size_t index = 0; index < before.rules.size(); ++index) {
            const GroupRule& rule = before.rules[index];
            if (rule.name == name) {
                ++taken_out;
                continue;
            }
            if (rule.is_for_one_group() && mgids.contains(rule.mgid))
                throw InputError("the policy has {} already, for {}; choose another name",
                                 to_string(rule.mgid), quote(rule.name));
            policy.rules.push_back(rule);
            entries.push_back(json["groups"][index]);
        }
        json["groups"] = std::move(entries);
        if (check) check(before, policy);
    });
    return taken_out;
}

}  // namespace ibweave
