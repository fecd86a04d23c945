#pragma once

#include "service/file_engine_writer.hpp"

namespace ibweave {

/// The switches that give their LFTs but have ignored a write, until they take one again.
class IgnoringSwitches {
public:
    const IgnoredEntries& entries() const { return entries_; }

    /// Throws RoutingError if that would be most switches, as the fault is then the SM's.
    void add(const IgnoredEntries& ignored, const Fabric& fabric);

    /// Once `writer` has confirmed a change. It tries them out if that is due, and returns whether
    /// some have recovered.
    bool follow_up(FileEngineWriter& writer, const Fabric& fabric, const ReadTables& read);

private:
    using Clock = std::chrono::steady_clock;

    IgnoredEntries entries_;
    Clock::duration interval_{};
    Clock::time_point next_trial_;
};

}  // namespace ibweave
