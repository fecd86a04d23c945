#pragma once

#include <algorithm>
#include <string>
#include <string_view>

namespace ibweave {

/// A description as OpenSM and ibnetdiscover put it into their files: the 64 bytes that a node can
/// hold, with a space for all but printable ASCII.
inline std::string dumped_description(std::string_view description) {
    std::string text(description.substr(0, 64));
    std::ranges::replace_if(
        text, [](unsigned char letter) { return letter < ' ' || letter > '~'; }, ' ');
    return text;
}

}  // namespace ibweave
