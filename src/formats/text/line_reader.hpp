#pragma once

#include <fmt/format.h>
#include <cstdint>
#include <deque>
#include <fstream>
#include <functional>
#include <istream>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace ibweave {

/// Throws InputError if `path` cannot be read.
std::ifstream open_for_reading(const std::string& path);

/// Opens `path`, and calls one of the readers with the stream, the file's name and `context`.
template <typename Reader, typename... Context>
auto read_file(const std::string& path, Reader reader, Context&&... context) {
    std::ifstream input = open_for_reading(path);
    return reader(input, path, std::forward<Context>(context)...);
}

/// Throws InputError with "file:line: cause".
[[noreturn]] void fail_at(std::string_view file_name, std::size_t line, std::string_view cause);

/// Hands out a text's lines without the blanks, carriage returns and byte order mark around them,
/// without colour codes, and with plain spaces for no-break ones.
class LineReader {
public:
    /// Throws InputError if the text has more than `most_gibibytes`; from a pipe, once it has.
    LineReader(std::istream& input, std::string file_name, unsigned most_gibibytes = 1);

    /// Lets `is_enough` see the first lines, which next() then gives all the same. Only before
    /// next().
    void look_ahead(const std::function<bool(std::string_view)>& is_enough);

    /// Leaves the blanks around each line, as a tab may stand for an empty cell.
    void keep_tabs() { keeps_tabs_ = true; }

    /// Valid until the next call. Throws InputError for a line that is too long or is not text.
    std::optional<std::string_view> next();

    std::size_t line_number() const { return line_number_; }
    const std::string& file_name() const { return file_name_; }

    /// Whether the input ended within the present line.
    bool ended_within_line() const { return input_.eof() && ahead_.empty(); }

    [[noreturn]] void fail(std::string_view cause) const {
        fail_at(file_name_, line_number_, cause);
    }

    template <typename First, typename... Rest>
    [[noreturn]] void fail(fmt::format_string<const First&, const Rest&...> format,
                           const First& first, const Rest&... rest) const {
        fail(fmt::format(format, first, rest...));
    }

private:
    std::optional<std::string_view> read();
    void require_room(std::uint64_t bytes) const;

    std::istream& input_;
    std::string file_name_;
    std::vector<char> buffer_;
    std::size_t line_number_ = 0;
    unsigned most_gibibytes_;
    std::uint64_t bytes_read_ = 0;
    std::deque<std::string> ahead_;
    std::string replayed_;
    bool keeps_tabs_ = false;
};

}  // namespace ibweave
