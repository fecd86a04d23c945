#include "formats/text/words.hpp"

#include <iomanip>
#include <sstream>

#include "formats/text/line_reader.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace ibweave {

std::string Words::next(std::string_view what) {
    if (at_end()) throw InputError("the line ends where {} should follow", what);
    if (!rest().starts_with('"')) return std::string(rest_.word());
    std::istringstream text{std::string(rest())};
    std::string word;
    if (!(text >> std::quoted(word))) throw InputError("a quotation mark is not closed");
    rest_ = Scanner(rest().substr(static_cast<std::size_t>(text.tellg())));
    return word;
}

void read_lines_of_words(std::istream& input, const std::string& file_name,
                         const std::function<void(Words&)>& read) {
    LineReader lines(input, file_name);
    while (const auto line = lines.next()) {
        Words words(*line);
        try {
            if (!words.at_end()) read(words);
        } catch (const InputError& error) {
            lines.fail(error.what());
        }
        if (!words.at_end())
            lines.fail(quote(words.rest()) +
                       " is left over; a name with spaces needs double quotes");
    }
}

}  // namespace ibweave
