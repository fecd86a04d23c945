#include "formats/text/json_input.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <set>
#include <sstream>

#include "formats/text/line_reader.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace ibweave {

namespace {

using Json = nlohmann::json;
using Event = Json::parse_event_t;

constexpr std::size_t most_json_bytes = std::size_t{256} << 20;
constexpr std::size_t deepest_nesting = 16;

std::string member_path(const std::string& parent, const std::string& key) {
    return parent + (parent.empty() ? "" : ".") + escape(key);
}

std::string item_path(const std::string& parent, std::size_t index) {
    return fmt::format("{}[{}]", parent, index);
}

std::optional<std::string> path_to(const Json& wanted, const Json& within,
                                   const std::string& path) {
    if (&wanted == &within) return path;
    if (!within.is_structured()) return std::nullopt;
    std::size_t index = 0;
    for (const auto& item : within.items()) {
        if (auto found = path_to(
                wanted, item.value(),
                within.is_array() ? item_path(path, index++) : member_path(path, item.key())))
            return found;
    }
    return std::nullopt;
}

/// Parses while it follows its place in the text, which the library's values do not remember.
class PlacedParser {
public:
    PlacedParser(const std::string& text, const std::string& file_name)
        : text_(text), file_name_(file_name), stream_(text) {}

    /// Notes the line on which the value at `wanted` begins.
    Json parse(const std::optional<std::string>& wanted = std::nullopt) {
        try {
            return Json::parse(stream_, [&](int, Event event, const Json& value) {
                follow(event, value, wanted);
                return true;
            });
        } catch (const Json::exception& error) {
            // The library's message begins with its own error code and position.
            const std::string_view message = error.what();
            const std::size_t cause = message.find(": ");
            const std::size_t start = cause == std::string_view::npos ? 0 : cause + 2;
            fail_at(file_name_, line(), "this is not JSON: " + escape(message.substr(start, 200)));
        }
    }

    std::size_t line_of_wanted() const { return line_of_wanted_; }

private:
    struct Container {
        std::string path;
        bool is_array = false;
        std::size_t items = 0;
        std::string key;
        std::set<std::string> keys;
    };

    /// After a number the parser has read one more byte, which may be a line break.
    std::size_t line() {
        const std::ptrdiff_t read = stream_.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in);
        return 1 + std::count(text_.begin(), text_.begin() + std::max<std::ptrdiff_t>(read - 1, 0),
                              '\n');
    }

    std::string next_path() {
        if (open_.empty()) return "";
        Container& parent = open_.back();
        return parent.is_array ? item_path(parent.path, parent.items++)
                               : member_path(parent.path, parent.key);
    }

    void follow(Event event, const Json& value, const std::optional<std::string>& wanted) {
        if (event == Event::object_end || event == Event::array_end) {
            open_.pop_back();
        } else if (event == Event::key) {
            open_.back().key = value.get<std::string>();
            if (!open_.back().keys.insert(open_.back().key).second) {
                fail_at(file_name_, line(),
                        fmt::format("the key {} is given twice", quote(open_.back().key)));
            }
        } else {
            std::string path = wanted ? next_path() : "";
            if (path == wanted) line_of_wanted_ = line();
            if (event != Event::value)
                open_.push_back({std::move(path), event == Event::array_start});
            if (open_.size() > deepest_nesting)
                fail_at(file_name_, line(), "the values are nested too deeply");
        }
    }

    const std::string& text_;
    const std::string& file_name_;
    std::istringstream stream_;
    std::vector<Container> open_;
    std::size_t line_of_wanted_ = 1;
};

}  // namespace

JsonDocument::JsonDocument(std::istream& input, std::string file_name)
    : file_name_(std::move(file_name)) {
    std::array<char, 1 << 16> block{};
    while (input.read(block.data(), block.size()).gcount() > 0) {
        text_.append(block.data(), input.gcount());
        if (text_.size() > most_json_bytes) {
            throw InputError("{}: the file is larger than {} MiB", file_name_,
                             most_json_bytes >> 20);
        }
    }
    root_ = std::make_unique<Json>(PlacedParser(text_, file_name_).parse());
}

JsonDocument::~JsonDocument() = default;

JsonValue JsonDocument::root() const {
    return {*this, *root_};
}

void JsonDocument::fail(const Json& value, std::string_view cause) const {
    const std::string path = path_to(value, *root_, "").value();
    PlacedParser parser(text_, file_name_);
    parser.parse(path);
    fail_at(file_name_, parser.line_of_wanted(),
            fmt::format("{}{}{}", path, path.empty() ? "" : ": ", cause));
}

void JsonValue::require(bool condition, std::string_view kind) const {
    if (!condition) expected(kind);
}

void JsonValue::expected(std::string_view kind) const {
    fail(fmt::format(
        "expected {}, not {}", kind,
        value_->is_number() ? value_->dump() : fmt::format("a JSON {}", value_->type_name())));
}

bool JsonValue::is_text() const {
    return value_->is_string();
}

bool JsonValue::truth() const {
    require(value_->is_boolean(), "true or false");
    return value_->get<bool>();
}

const std::string& JsonValue::text() const {
    require(is_text(), "a string");
    return value_->get_ref<const std::string&>();
}

std::uint64_t JsonValue::whole_number(std::uint64_t largest) const {
    if (!value_->is_number_unsigned() || value_->get<std::uint64_t>() > largest)
        expected(fmt::format("a whole number up to {}", largest));
    return value_->get<std::uint64_t>();
}

double JsonValue::number_between(double least, double most) const {
    if (!value_->is_number() || value_->get<double>() < least || value_->get<double>() > most)
        expected(fmt::format("a number from {} to {}", least, most));
    return value_->get<double>();
}

std::string JsonValue::text_or_number() const {
    require(is_text() || value_->is_number_unsigned(), "a string or a whole number");
    return is_text() ? text() : value_->dump();
}

std::vector<JsonValue> JsonValue::items() const {
    require(value_->is_array(), "a list");
    std::vector<JsonValue> found;
    found.reserve(value_->size());
    for (const Json& item : *value_) found.emplace_back(*document_, item);
    return found;
}

std::vector<std::string> JsonValue::keys() const {
    require(value_->is_object(), "an object");
    std::vector<std::string> found;
    for (const auto& item : value_->items()) found.push_back(item.key());
    return found;
}

std::optional<JsonValue> JsonValue::optional_member(const std::string& key) const {
    require(value_->is_object(), "an object");
    const auto found = value_->find(key);
    if (found == value_->end()) return std::nullopt;
    return JsonValue(*document_, *found);
}

JsonValue JsonValue::member(const std::string& key) const {
    const auto found = optional_member(key);
    if (!found) fail(fmt::format("the key {} is missing", quote(key)));
    return *found;
}

void JsonValue::allow_only(std::initializer_list<std::string_view> keys) const {
    require(value_->is_object(), "an object");
    for (const auto& entry : value_->items()) {
        if (std::ranges::find(keys, entry.key()) != keys.end()) continue;
        member(entry.key())
            .fail(fmt::format("unknown key; the keys here are {}",
                              fmt::join(keys.begin(), keys.end(), ", ")));
    }
}

}  // namespace ibweave
