#pragma once

#include <fstream>
#include <sstream>
#include <stdexcept>
#include <string>

namespace ibweave::testing {

/// A file of tests/samples.
inline std::string sample(const std::string& name) {
    std::ostringstream text;
    text << std::ifstream(IBWEAVE_SAMPLES "/" + name, std::ios::binary).rdbuf();
    return text.str();
}

inline std::size_t occurrences(const std::string& text, const std::string& part) {
    std::size_t count = 0;
    for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
    return count;
}

/// Replaces every `from`, of which there must be one.
inline std::string replaced(std::string text, const std::string& from, const std::string& to) {
    std::size_t at = text.find(from);
    if (at == std::string::npos) throw std::logic_error("the text has no " + from);
    for (; at != std::string::npos; at = text.find(from, at + to.size()))
        text.replace(at, from.size(), to);
    return text;
}

}  // namespace ibweave::testing
