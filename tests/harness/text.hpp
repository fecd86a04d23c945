#pragma once

#include <fstream>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

namespace ibweave::testing {

inline std::string project_file(const std::string& name) {
    std::ostringstream text;
    text << std::ifstream(IBWEAVE_PROJECT "/" + name, std::ios::binary).rdbuf();
    return text.str();
}

inline std::string sample(const std::string& name) {
    return project_file("tests/samples/" + name);
}

inline std::vector<std::string> lines_of(const std::string& text) {
    std::vector<std::string> lines;
    std::istringstream input(text);
    for (std::string line; std::getline(input, line);) lines.push_back(line);
    return lines;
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

/// Line by line, as far as both go.
inline std::size_t count_differing_lines(const std::string& one, const std::string& other) {
    std::istringstream ones(one);
    std::istringstream others(other);
    std::size_t count = 0;
    for (std::string left, right; std::getline(ones, left) && std::getline(others, right);)
        count += left != right ? 1 : 0;
    return count;
}

/// What stays of a state file when it is written again in a later version.
inline std::string without_version_and_checksum(const std::string& bytes) {
    return bytes.substr(0, bytes.rfind("crc32")).substr(bytes.find(','));
}

}  // namespace ibweave::testing
