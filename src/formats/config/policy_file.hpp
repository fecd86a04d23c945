#pragma once

#include <array>
#include <iosfwd>
#include <optional>

#include "tables/mfts.hpp"

namespace ibweave {

using Mgid = std::array<std::uint8_t, 16>;

/// Nothing unless `text` is a multicast address, such as ff12:401b:ffff::1.
std::optional<Mgid> as_mgid(std::string_view text);
std::string to_string(const Mgid& mgid);

/// The operator's settings for the groups whose MGID begins in a certain way.
struct GroupRule {
    Mgid mgid{};
    unsigned prefix_length = 128;
    std::vector<std::string> senders;  ///< Names, since a sender may be switched off. None: anyone.
    GroupMode mode = GroupMode::Shared;
    double weight = 1;
    std::optional<Mgid> spare_of;  ///< The group whose cables this one keeps away from.

    std::string name;

    bool is_for_one_group() const { return prefix_length == 8 * mgid.size(); }
    bool matches(const Mgid& other) const;
    bool operator==(const GroupRule&) const = default;
};

inline constexpr std::size_t most_drains = 4096;

struct Policy {
    std::uint64_t rebalance = 0;
    std::vector<GroupRule> rules;  ///< The first that matches holds.
    std::vector<std::string> drains;
    std::uint64_t accept_losses = 0;  ///< The rebalance that takes the fabric for whole.

    bool operator==(const Policy&) const = default;
};

/// Throws InputError with the line and the cause.
Policy read_policy(std::istream& input, const std::string& file_name);

}  // namespace ibweave
