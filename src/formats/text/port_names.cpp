#include "formats/text/port_names.hpp"

#include <arpa/inet.h>
#include <fmt/format.h>

#include <algorithm>

#include "formats/text/host_list.hpp"
#include "formats/text/scanner.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace ibweave {

namespace {

constexpr std::size_t most_candidates_listed = 8;

/// ibnetdiscover prints GUIDs without "0x", so a long run of digits counts too. A GID ends in one.
std::optional<Guid> as_guid(std::string_view name) {
    if (std::array<std::uint64_t, 2> gid{};
        inet_pton(AF_INET6, std::string(name).c_str(), gid.data()) == 1)
        return Guid{be64toh(gid[1])};
    constexpr std::size_t fewest_bare_digits = 12;
    const bool marked = Scanner(name).has_hexadecimal_prefix() || name.size() >= fewest_bare_digits;
    const auto value = as_hexadecimal(name);
    return marked && value ? std::optional(Guid{*value}) : std::nullopt;
}

std::optional<Lid> as_lid(std::string_view name) {
    const auto value = as_integer(name);
    if (!value || *value > number(last_unicast_lid)) return std::nullopt;
    return static_cast<Lid>(*value);
}

template <typename Index, typename Key, typename Visit>
void for_each_under(const Index& index, const Key& key, Visit visit) {
    for (auto [entry, end] = index.equal_range(key); entry != end; ++entry) visit(entry->second);
}

}  // namespace

PortNames::PortNames(const Fabric& fabric, const LidMap& lids) : fabric_(fabric), lids_(lids) {
    for (EndpointIndex index = 0; index < fabric.endpoint_count(); ++index) {
        const Endpoint& port = fabric.endpoints()[index];
        by_description_.emplace(trimmed(port.description), index);
        by_first_word_.emplace(Scanner(port.description).word(), index);
        by_node_guid_.emplace(port.node_guid, index);
    }
}

std::vector<PortNames::Match> PortNames::exact_matches(std::string_view name) const {
    std::vector<Match> matches;
    const auto add = [&](EndpointIndex endpoint) {
        if (matches.empty() || matches.front().endpoint != endpoint)
            matches.push_back(by_base_lid(endpoint));
    };
    if (const auto lid = as_lid(name); lid && lids_.owner(*lid) != no_index)
        matches.push_back({lids_.owner(*lid), *lid});
    if (const auto guid = as_guid(name)) {
        if (const auto port = fabric_.find_endpoint(*guid)) add(*port);
    }
    for_each_under(by_description_, name, add);
    return matches;
}

std::vector<PortNames::Match> PortNames::loose_matches(std::string_view name) const {
    std::vector<Match> matches;
    const auto add = [&](EndpointIndex endpoint) { matches.push_back(by_base_lid(endpoint)); };
    if (const auto guid = as_guid(name)) for_each_under(by_node_guid_, *guid, add);
    if (matches.empty()) for_each_under(by_first_word_, name, add);
    return matches;
}

std::vector<PortNames::Match> PortNames::candidates(std::string_view name) const {
    std::vector<Match> matches = exact_matches(trimmed(name));
    return matches.empty() ? loose_matches(trimmed(name)) : matches;
}

std::vector<EndpointIndex> PortNames::find_all(std::string_view list) const {
    if (list.find_first_of("[,") == std::string_view::npos || !candidates(list).empty())
        return {find(list).endpoint};
    std::vector<EndpointIndex> ports;
    for (const std::string& name : expand_host_list(list)) ports.push_back(find(name).endpoint);
    return ports;
}

std::vector<PortNames::Match> PortNames::switches_containing(std::string_view part) const {
    std::vector<Match> matches;
    for (SwitchIndex at = 0; at < fabric_.switch_count(); ++at) {
        if (in_lower_case(fabric_.switches()[at].description).find(in_lower_case(part)) !=
            std::string::npos)
            matches.push_back(by_base_lid(fabric_.management_endpoint(at)));
    }
    return matches;
}

PortNames::Match PortNames::find(std::string_view name, Switches switches) const {
    name = trimmed(name);
    if (name.empty()) throw InputError("a port's name cannot be empty");
    std::vector<Match> matches = candidates(name);
    if (matches.empty() && switches == Switches::ByAnyPart) matches = switches_containing(name);
    if (matches.size() == 1) return matches.front();
    if (matches.empty())
        throw InputError("no port has the GUID, LID or description {}", quote(name));

    std::string message = fmt::format(
        "{} is ambiguous; use the GUID of one of these {} ports:", quote(name), matches.size());
    for (const Match& match :
         std::span(matches).first(std::min(matches.size(), most_candidates_listed))) {
        message += "\n  " + endpoint_name(fabric_, match.endpoint);
    }
    throw InputError(matches.size() > most_candidates_listed ? message + "\n  ..." : message);
}

}  // namespace ibweave
