#pragma once

#include "formats/text/json_input.hpp"

namespace ibweave {

/// Throws InputError unless `list` is a list of strings.
inline std::vector<std::string> read_texts(const JsonValue& list) {
    std::vector<std::string> texts;
    for (const JsonValue& item : list.items()) texts.push_back(item.text());
    return texts;
}

}  // namespace ibweave
