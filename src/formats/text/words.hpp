#pragma once

#include <functional>
#include <iosfwd>
#include <string>

#include "formats/text/scanner.hpp"

namespace ibweave {

/// The words of one line. Double quotes hold a word together, and # begins a comment.
class Words {
public:
    explicit Words(std::string_view line) : rest_(line) {}

    bool at_end() const { return rest_.at_end() || rest_.rest().starts_with('#'); }
    std::string_view rest() const { return rest_.rest(); }

    /// Throws InputError, which says that `what` was expected.
    std::string next(std::string_view what);

private:
    Scanner rest_;
};

/// Gives `read` each line that has words, all of which it must take. An InputError from it gets the
/// file's name and the line's number.
void read_lines_of_words(std::istream& input, const std::string& file_name,
                         const std::function<void(Words&)>& read);

}  // namespace ibweave
