#pragma once

#include <nlohmann/json_fwd.hpp>

#include <cstdint>
#include <initializer_list>
#include <iosfwd>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace ibweave {

class JsonValue;

/// A parsed JSON file that can say on which line each of its values stands.
class JsonDocument {
public:
    /// Throws InputError for bad syntax, a repeated key, or a file past the size limit.
    JsonDocument(std::istream& input, std::string file_name);
    JsonDocument(const JsonDocument&) = delete;
    JsonDocument& operator=(const JsonDocument&) = delete;
    ~JsonDocument();

    JsonValue root() const;

    /// Names the line of one of its values, and its path, which is spelt like "groups[2].members".
    [[noreturn]] void fail(const nlohmann::json& value, std::string_view cause) const;

private:
    std::string file_name_;
    std::string text_;
    std::unique_ptr<nlohmann::json> root_;
};

/// A value and its place. Asking for the wrong type throws InputError with the line and the path.
class JsonValue {
public:
    JsonValue(const JsonDocument& document, const nlohmann::json& value)
        : document_(&document), value_(&value) {}

    const nlohmann::json& unchecked() const { return *value_; }

    bool is_text() const;
    const std::string& text() const;
    bool truth() const;
    std::uint64_t whole_number(std::uint64_t largest) const;

    double number_between(double least, double most) const;

    /// A string as it is, or a whole number in decimal.
    std::string text_or_number() const;

    std::vector<JsonValue> items() const;
    std::vector<std::string> keys() const;
    JsonValue member(const std::string& key) const;
    std::optional<JsonValue> optional_member(const std::string& key) const;
    void allow_only(std::initializer_list<std::string_view> keys) const;

    [[noreturn]] void fail(std::string_view cause) const { document_->fail(*value_, cause); }

private:
    void require(bool condition, std::string_view kind) const;
    [[noreturn]] void expected(std::string_view kind) const;

    const JsonDocument* document_;
    const nlohmann::json* value_;
};

}  // namespace ibweave
