#pragma once

#include "formats/text/line_reader.hpp"
#include "formats/text/scanner.hpp"
#include "formats/topology/node_records.hpp"

#include <fmt/format.h>

namespace ibweave {

/// The word that opens a node's record for ibnetdiscover and ibsim.
inline std::optional<NodeType> take_node_type(Scanner& line) {
    if (line.take("Switch")) return NodeType::Switch;
    if (line.take("Hca") || line.take("Ca")) return NodeType::Adapter;
    return line.take("Rt") ? std::optional(NodeType::Router) : std::nullopt;
}

/// What the readers of all topology formats ask of a line's fields. Each failure names the line.
class FieldReader {
protected:
    explicit FieldReader(LineReader& lines) : lines_(lines) {}

    [[noreturn]] void missing(std::string_view what) const {
        lines_.fail(
            lines_.ended_within_line()
                ? fmt::format("the file ends where {} should be; it is truncated", what)
                : fmt::format("{} is missing or damaged; was the line wrapped or cut?", what));
    }

    template <typename Value>
    Value require(std::optional<Value> value, std::string_view what) const {
        if (!value) missing(what);
        return *value;
    }

    /// A description may itself hold quotes, so it runs from the first quote to the last.
    std::string_view quoted_in(std::string_view text) const {
        const std::size_t opening = text.find('"');
        if (opening == text.rfind('"')) missing("the description in quotes");
        return text.substr(opening + 1, text.rfind('"') - opening - 1);
    }

    Port valid_port(std::uint64_t port, unsigned count = number(last_port)) const {
        if (port == 0 || port > count)
            lines_.fail("port {} is not among ports 1 to {}", port, count);
        return static_cast<Port>(port);
    }

    unsigned valid_port_count(std::uint64_t count) const {
        if (count > number(last_port)) lines_.fail("a node has at most 254 ports");
        return static_cast<unsigned>(count);
    }

    Lid valid_lid(std::uint64_t lid) const {
        if (lid > 0xFFFF) lines_.fail("LID {} does not fit 16 bits", lid);
        return static_cast<Lid>(lid);
    }

    unsigned valid_lmc(std::uint64_t lmc) const {
        if (lmc > largest_lmc) lines_.fail("LMC {} is above {}", lmc, largest_lmc);
        return static_cast<unsigned>(lmc);
    }

    void require_room_beside(std::size_t nodes) const {
        if (nodes >= most_nodes) lines_.fail("a file may hold {} nodes at most", most_nodes);
    }

    LineReader& lines_;
};

}  // namespace ibweave
