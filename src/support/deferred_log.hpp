#pragma once

#include <utility>
#include <vector>

#include "support/log.hpp"

namespace ibweave {

/// Holds back the lines of work that may yet be thrown away, and passes them on when it goes.
class DeferredLog {
public:
    explicit DeferredLog(Log log) : log_(std::move(log)) {}
    DeferredLog(const DeferredLog&) = delete;
    DeferredLog& operator=(const DeferredLog&) = delete;

    ~DeferredLog() {
        for (const auto& [notice, line] : lines_) log_(notice, line);
    }

    Log sink() {
        return
            [this](Notice notice, const std::string& line) { lines_.emplace_back(notice, line); };
    }

    void discard() { lines_.clear(); }

private:
    Log log_;
    std::vector<std::pair<Notice, std::string>> lines_;
};

}  // namespace ibweave
