#include "formats/text/line_reader.hpp"

#include <cstring>
#include <filesystem>

#include "formats/text/scanner.hpp"
#include "support/errors.hpp"

namespace ibweave {

namespace {

constexpr std::size_t longest_line = 65'535;
constexpr std::size_t most_lines_ahead = 1'000'000;
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

/// Web pages and mail turn spaces into no-break spaces. `line` lies in `storage`, from its start.
std::string_view with_plain_spaces(std::string_view line, char* storage) {
    constexpr std::string_view no_break_space = "\xC2\xA0";
    std::size_t kept = line.find(no_break_space);
    if (kept == std::string_view::npos) return line;
    for (line.remove_prefix(kept); !line.empty(); ++kept) {
        const bool is_space = line.starts_with(no_break_space);
        storage[kept] = is_space ? ' ' : line.front();
        line.remove_prefix(is_space ? no_break_space.size() : 1);
    }
    return {storage, kept};
}

/// A terminal's colour codes are ESC, "[", some parameters and a letter. `line` is as above.
std::string_view without_colours(std::string_view line, char* storage) {
    constexpr std::string_view opening = "\x1b[";
    std::size_t kept = line.find(opening);
    if (kept == std::string_view::npos) return line;
    for (line.remove_prefix(kept); !line.empty(); line.remove_prefix(1)) {
        const std::size_t end = line.starts_with(opening)
                                    ? line.find_first_not_of("0123456789;?", opening.size())
                                    : std::string_view::npos;
        if (end != std::string_view::npos &&
            std::isalpha(static_cast<unsigned char>(line[end])) != 0)
            line.remove_prefix(end);
        else
            storage[kept++] = line.front();
    }
    return {storage, kept};
}

}  // namespace

std::ifstream open_for_reading(const std::string& path) {
    std::ifstream input(path, std::ios::binary);
    if (!input) throw InputError("{}: {}", path, std::strerror(errno));
    if (std::filesystem::is_directory(path))
        throw InputError(path + ": is a directory, not a file");
    return input;
}

void fail_at(std::string_view file_name, std::size_t line, std::string_view cause) {
    throw InputError("{}:{}: {}", file_name, line, cause);
}

LineReader::LineReader(std::istream& input, std::string file_name, unsigned most_gibibytes)
    : input_(input),
      file_name_(std::move(file_name)),
      buffer_(longest_line + 1),
      most_gibibytes_(most_gibibytes) {
    std::streambuf& text = *input.rdbuf();
    const std::streamoff start = text.pubseekoff(0, std::ios::cur, std::ios::in);
    if (start < 0) return;
    require_room(
        std::max<std::streamoff>(text.pubseekoff(0, std::ios::end, std::ios::in) - start, 0));
    text.pubseekpos(start, std::ios::in);
}

void LineReader::require_room(std::uint64_t bytes) const {
    if (bytes > std::uint64_t{most_gibibytes_} << 30)
        throw InputError("{}: the file is larger than {} GiB", file_name_, most_gibibytes_);
}

void LineReader::look_ahead(const std::function<bool(std::string_view)>& is_enough) {
    while (const auto line = read()) {
        ahead_.emplace_back(*line);
        if (is_enough(*line)) break;
        if (line_number_ == most_lines_ahead)
            fail("a million lines have passed with no record among them");
    }
    line_number_ = 0;
}

std::optional<std::string_view> LineReader::next() {
    if (ahead_.empty()) return read();
    replayed_ = std::move(ahead_.front());
    ahead_.pop_front();
    ++line_number_;
    return replayed_;
}

std::optional<std::string_view> LineReader::read() {
    input_.getline(buffer_.data(), std::ssize(buffer_));
    if (input_.bad()) fail("the file cannot be read past this line");
    if (input_.gcount() == 0) return std::nullopt;
    ++line_number_;
    require_room(bytes_read_ += input_.gcount());
    if (line_number_ == 1 && !input_.good() &&
        trimmed(buffer_.data()).find('\r') != std::string_view::npos) {
        fail("the lines end in carriage returns alone; convert them to line feeds");
    }
    if (input_.fail()) fail(fmt::format("the line is longer than {} bytes", longest_line));
    std::string_view line(buffer_.data(), input_.gcount() - (input_.eof() ? 0 : 1));
    if (line.find('\0') != std::string_view::npos)
        fail("there is a zero byte; if the file is compressed or UTF-16, convert it to UTF-8 text");
    line = without_colours(with_plain_spaces(line, buffer_.data()), buffer_.data());
    if (line.starts_with(byte_order_mark)) line.remove_prefix(byte_order_mark.size());
    return keeps_tabs_ ? line : trimmed(line);
}

}  // namespace ibweave
