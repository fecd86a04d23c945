#pragma once

#include <chrono>

#include "tools/common/status_source.hpp"

namespace ibweave {

struct PolicyTarget {
    static constexpr std::chrono::seconds usual_wait{120};

    StatusSource source;
    std::string file;  ///< If empty, the one in the status.
    std::chrono::seconds wait = usual_wait;
};

/// Finds the policy of whoever is in charge, and waits for the sweep that follows an edit.
class PolicyEditor {
public:
    explicit PolicyEditor(PolicyTarget target);

    const std::filesystem::path& file() const { return file_; }

    /// Whether it is the one in the cache directory, which counts as empty until it is made.
    bool is_default() const { return is_default_; }

    /// The status before any edit, if its writer routes.
    const std::optional<Status>& master() const { return master_; }

    /// The status now, if its writer routes by this file. Unlike the others it also looks when the
    /// edit is not waited for.
    std::optional<Status> find_master() const;

    /// Nothing if it is not to wait.
    std::optional<Status> await_sweep() const;

    /// For an edit that has to be in force before the next is made, so this waits in any case.
    Status await_step() const;

    /// The last change of the tables, if there has been one since master().
    std::optional<Status::Change> change_in(const Status& later) const;

private:
    void require_in_charge(const Status& status) const;

    PolicyTarget target_;
    std::filesystem::path file_;
    bool is_default_ = false;
    std::optional<Status> master_;
};

}  // namespace ibweave
