#pragma once

#include <filesystem>

#include "drain/drain_names.hpp"

namespace ibweave {

/// Judges drains by what the master has stored, before the policy or any table is touched.
class DrainPreview {
public:
    /// Throws InputError if the fabric beside `state_file` cannot be read.
    explicit DrainPreview(std::filesystem::path state_file);
    DrainPreview(const DrainPreview&) = delete;
    DrainPreview& operator=(const DrainPreview&) = delete;

    struct Leave {
        bool for_few_uplinks = false;
        bool for_parts_to_come = false;
    };

    /// Nothing if all of `parts` can be drained beside those that are `asked` for already.
    /// Otherwise all of them, each with the cause of its refusal.
    std::vector<Drain> refusals(const std::vector<std::string>& asked,
                                const std::vector<std::string>& parts, Leave leave) const;

    const DrainNames& names() const { return names_; }

private:
    std::string objection_to_absent(const std::string& name, Leave leave) const;
    std::string objection_to_uplinks(std::span<const std::string> before,
                                     std::span<const std::string> after) const;

    std::filesystem::path state_file_;
    Fabric fabric_;
    LidMap lids_;
    DrainNames names_;
};

}  // namespace ibweave
