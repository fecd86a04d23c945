#pragma once

#include "formats/text/scanner.hpp"
#include "formats/topology/field_reader.hpp"
#include "formats/topology/link_list.hpp"

namespace ibweave {

/// From "SW", "CA" or "RT".
inline std::optional<NodeType> take_type(Scanner& line) {
    if (line.take("SW")) return NodeType::Switch;
    if (line.take("CA")) return NodeType::Adapter;
    if (line.take("RT") || line.take("Rt")) return NodeType::Router;
    return std::nullopt;
}

/// What the readers of lists of links share.
class LinkListReader : protected FieldReader {
protected:
    using FieldReader::FieldReader;

    /// From "4X" and the signalling rate of one lane in Gb/s, such as "25.78125", or "FDR10".
    static Rate rate_of(std::string_view width, std::string_view signalling) {
        const auto whole = Scanner(signalling).decimal().value_or(0);
        const char* speed = signalling.find("FDR10") != std::string_view::npos ? "FDR10" : "";
        for (const auto& [least, name] : signallings) {
            if (*speed == 0 && whole >= least && whole <= least + least / 10) speed = name;
        }
        return parse_rate(fmt::format("{}x{}", Scanner(width).decimal().value_or(0), speed));
    }

    void add_link(std::size_t line, const LinkEnd& near, const LinkEnd& far, Rate rate) {
        require_room_beside(list_.node_count());
        if (!list_.add_link(line, near, far, rate))
            fail_at(lines_.file_name(), line, "this port is listed twice");
    }

    LinkList list_;

private:
    static constexpr std::array<std::pair<unsigned, const char*>, 8> signallings{{{2, "SDR"},
                                                                                  {5, "DDR"},
                                                                                  {10, "QDR"},
                                                                                  {14, "FDR"},
                                                                                  {25, "EDR"},
                                                                                  {50, "HDR"},
                                                                                  {100, "NDR"},
                                                                                  {200, "XDR"}}};
};

}  // namespace ibweave
