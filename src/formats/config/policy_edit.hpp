#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "formats/config/policy_file.hpp"

namespace ibweave {

// These keep all else in the file, and its mode. If the policy changes, a missing file is made, and
// otherwise nothing is written. Concurrent edits take turns. They throw InputError if the file is
// bad.

void edit_drains(const std::filesystem::path& policy_file,
                 const std::function<void(std::vector<std::string>&)>& edit);

void raise_rebalance(const std::filesystem::path& policy_file, bool accepts_losses);

/// It throws to leave the file as it was. No other edit comes between it and the write.
using PolicyCheck = std::function<void(const Policy& before, const Policy& after)>;

/// Takes out the rules of that name, and puts `rules`, which have whole MGIDs, before all others.
/// Returns how many it took out.
std::size_t replace_rules(const std::filesystem::path& policy_file, const std::string& name,
                          std::span<const GroupRule> rules, const PolicyCheck& check = {});

}  // namespace ibweave
