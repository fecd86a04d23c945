#include "formats/config/policy_file.hpp"

#include <arpa/inet.h>

#include <limits>

#include "formats/text/json_fields.hpp"
#include "formats/text/scanner.hpp"
#include "support/text.hpp"

namespace ibweave {

namespace {

constexpr unsigned policy_format_version = 1;

GroupRule read_selector(const JsonValue& value) {
    GroupRule rule;
    const std::string_view text = trimmed(value.text());
    const std::size_t slash = text.find('/');
    const auto length =
        as_integer(slash == std::string_view::npos ? "128" : text.substr(slash + 1));
    const std::optional<Mgid> mgid = as_mgid(text.substr(0, slash));
    if (!mgid || !length || *length > rule.prefix_length) {
        value.fail(quote(text) +
                   " is not an MGID such as ff12:401b:ffff::1, or a prefix such as ff12:601b::/32");
    }
    rule.mgid = *mgid;
    rule.prefix_length = static_cast<unsigned>(*length);
    return rule;
}

Mgid read_spare_of(const JsonValue& value, const GroupRule& spare) {
    const GroupRule first = read_selector(value);
    if (!first.is_for_one_group() || !spare.is_for_one_group())
        value.fail("a spare and its group each need a whole MGID, not a prefix");
    if (first.mgid == spare.mgid) value.fail("a group cannot be its own spare");
    return first.mgid;
}

GroupRule read_rule(const JsonValue& entry) {
    entry.allow_only({"mgid", "name", "senders", "mode", "weight", "spare_of"});
    GroupRule rule = read_selector(entry.member("mgid"));
    if (const auto name = entry.optional_member("name"); name && name->is_text())
        rule.name = name->text();
    if (const auto weight = entry.optional_member("weight")) rule.weight = read_weight(*weight);
    if (const auto first = entry.optional_member("spare_of"))
        rule.spare_of = read_spare_of(*first, rule);
    if (const auto senders = entry.optional_member("senders")) {
        for (const JsonValue& sender : senders->items())
            rule.senders.push_back(sender.text_or_number());
        if (rule.senders.empty())
            senders->fail("name at least one sender, or leave this out to let all members send");
    }
    if (rule.senders.size() == 1) rule.mode = GroupMode::PerSource;
    if (const auto mode = entry.optional_member("mode")) {
        rule.mode = read_mode(*mode);
        if (rule.mode == GroupMode::PerSource && rule.senders.size() != 1) {
            mode->fail(
                "an MGID has one LID, so per-source needs an MGID for each sender, and that one "
                "sender named");
        }
        if (rule.mode == GroupMode::PerRoot && rule.senders.empty()) {
            mode->fail(
                "an MGID has one LID, so per-root needs an MGID for each root, and its senders "
                "named");
        }
    }
    return rule;
}

std::vector<std::string> read_drains(const JsonValue& list) {
    std::vector<std::string> names;
    for (const JsonValue& item : list.items()) {
        if (names.size() == most_drains)
            list.fail(fmt::format("at most {} parts can be drained", most_drains));
        if (names.emplace_back(trimmed(item.text_or_number())).empty())
            item.fail("name a switch, or a cable as SWITCH:PORT");
    }
    return names;
}

}  // namespace

std::optional<Mgid> as_mgid(std::string_view text) {
    Mgid mgid{};
    const bool is_address = inet_pton(AF_INET6, std::string(text).c_str(), mgid.data()) == 1;
    return is_address && mgid[0] == 0xFF ? std::optional(mgid) : std::nullopt;
}

std::string to_string(const Mgid& mgid) {
    std::array<char, INET6_ADDRSTRLEN> text{};
    return inet_ntop(AF_INET6, mgid.data(), text.data(), text.size());
}

bool GroupRule::matches(const Mgid& other) const {
    for (unsigned bit = 0; bit < prefix_length; ++bit) {
        if (((mgid[bit / 8] ^ other[bit / 8]) << bit % 8 & 0x80) != 0) return false;
    }
    return true;
}

Policy read_policy(std::istream& input, const std::string& file_name) {
    const JsonDocument document(input, file_name);
    const JsonValue root = document.root();
    if (const auto version = root.optional_member("version"))
        require_known_version(*version, policy_format_version);
    root.allow_only({"version", "rebalance", "accept_losses", "groups", "drain"});
    Policy policy;
    if (const auto count = root.optional_member("rebalance"))
        policy.rebalance = count->whole_number(std::numeric_limits<std::int64_t>::max());
    if (const auto count = root.optional_member("accept_losses"))
        policy.accept_losses = count->whole_number(std::numeric_limits<std::int64_t>::max());
    if (const auto list = root.optional_member("groups")) {
        for (const JsonValue& entry : list->items()) policy.rules.push_back(read_rule(entry));
    }
    if (const auto list = root.optional_member("drain")) policy.drains = read_drains(*list);
    return policy;
}

}  // namespace ibweave
