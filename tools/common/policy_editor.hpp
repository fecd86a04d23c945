#pragma once

#include <chrono>

#include "tools/common/status_source.hpp"

namespace ibweave {

struct PolicyTarget {
    StatusSource source;
    std::string file;  ///< If empty, the one in the status.
    std::chrono::seconds wait{120};
};

/// Finds the policy of whoever is in charge, and waits for the sweep that follows an edit.
class PolicyEditor {
public:
    explicit PolicyEditor(PolicyTarget target);

    const std::filesystem::path& file() const { return file_; }

    /// Nothing if it is not to wait.
    std::optional<Status> await_sweep() const;

private:
    void require_in_charge(const Status& status) const;

    PolicyTarget target_;
    std::filesystem::path file_;
};

}  // namespace ibweave
