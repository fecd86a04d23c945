#pragma once

#include <fmt/format.h>

#include <iomanip>
#include <span>
#include <sstream>
#include <string>

#include "formats/scanner.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"
#include "tables/routed_groups.hpp"

namespace ibweave {

/// The words of one line. Double quotes hold a word together, and # begins a comment.
class Words {
public:
    explicit Words(std::string_view line) : rest_(line) {}

    bool at_end() const { return rest_.at_end() || rest_.rest().starts_with('#'); }

    std::string next(std::string_view what) {
        if (at_end()) throw InputError(fmt::format("the line ends where {} should follow", what));
        if (!rest_.rest().starts_with('"')) return std::string(rest_.word());
        std::istringstream text{std::string(rest_.rest())};
        std::string word;
        if (!(text >> std::quoted(word))) throw InputError("a quotation mark is not closed");
        rest_ = Scanner(rest_.rest().substr(static_cast<std::size_t>(text.tellg())));
        return word;
    }

    void finish() const {
        if (!at_end())
            throw InputError(fmt::format("{} is left over; a name with spaces needs double quotes",
                                         quote(rest_.rest())));
    }

private:
    Scanner rest_;
};

/// By name or `mlid`. Throws InputError.
inline std::size_t find_group(const std::string& name, std::span<const Group> groups) {
    Scanner text(name);
    const auto lid = text.integer();
    for (std::size_t index = 0; index < groups.size(); ++index) {
        const bool by_lid =
            text.at_end() && groups[index].lid != no_lid && lid == number(groups[index].lid);
        if (by_lid || label_of(groups[index], index) == name) return index;
    }
    throw InputError(fmt::format("--groups has no group {}", quote(name)));
}

}  // namespace ibweave
