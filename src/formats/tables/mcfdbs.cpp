#include "formats/tables/mcfdbs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ostream>

#include "formats/tables/lft_dump.hpp"
#include "formats/text/line_reader.hpp"
#include "formats/text/scanner.hpp"

namespace ibweave {

namespace {

class MaskParser {
public:
    MaskParser(LineReader& lines, const Fabric& fabric) : lines_(lines), fabric_(fabric) {}

    Mfts run() && {
        bool has_text = false;
        while (const auto text = lines_.next()) {
            has_text = has_text || !text->empty();
            read_line(Scanner(*text));
        }
        if (has_text && !has_known_switch_)
            lines_.fail("the file ends with no mask of any switch of this fabric");
        for (auto& [lid, tree] : tables_) sort_and_drop_repeats(tree);
        return std::move(tables_);
    }

private:
    enum class Section : std::uint8_t { None, PortLists, Drawings, Unicast };

    void read_line(Scanner line) {
        if (line.has_hexadecimal_prefix()) {
            if (section_ != Section::Unicast) read_mask(line);
        } else if (line.take("Switch")) {
            start_table(as_hexadecimal(line.rest()), Section::PortLists);
        } else if (line.take("Multicast") && line.take("mlids")) {
            start_table(line.skip_past("guid") ? line.hexadecimal() : std::nullopt,
                        Section::Drawings);
        } else if (line.take("Unicast")) {
            section_ = Section::Unicast;
        }
    }

    void start_table(std::optional<std::uint64_t> guid, Section section) {
        if (!guid) lines_.fail("expected the switch's GUID and nothing more");
        at_ = fabric_.find_switch(Guid{*guid});
        has_known_switch_ = has_known_switch_ || at_;
        section_ = section;
    }

    void read_mask(Scanner line) {
        if (section_ == Section::None) lines_.fail("this mask comes before any \"Switch\" heading");
        const std::string_view whole = line.rest();
        const auto lid = line.hexadecimal();
        if (!lid || *lid < number(first_multicast_lid) || *lid > number(last_multicast_lid) ||
            (section_ == Section::PortLists && !line.take(":")))
            lines_.fail("expected a multicast LID and its ports, such as 0xC001 : 0x002 0x004");
        lid_ = static_cast<Lid>(*lid);
        if (section_ == Section::PortLists) {
            while (!line.at_end()) add_port(line.hexadecimal());
        } else if (line.rest().starts_with('x')) {
            read_drawing(whole);
        } else {
            read_words_of_bits(line.rest());
        }
    }

    /// dump_fts and ibroute put an x under each port's number.
    void read_drawing(std::string_view text) {
        constexpr std::size_t column_of_port_zero = 12;
        std::size_t column = std::string_view("0xc000").size();
        for (const char letter : text.substr(std::min(column, text.size()))) {
            if (letter == 'x' && column >= column_of_port_zero && column % 2 == 0)
                add_port((column - column_of_port_zero) / 2);
            else if (letter != ' ')
                lines_.fail(
                    "the marks are out of line, so their ports are unknown; was the spacing "
                    "changed? dump_fts -M -n does not depend on it");
            ++column;
        }
    }

    /// With -n they print four hexadecimal digits for each 16 ports, the lowest ports first.
    void read_words_of_bits(std::string_view text) {
        for (std::size_t start = 0; start < text.size(); start += 4) {
            const auto bits = as_hexadecimal(text.substr(start, 4));
            if (!bits || start + 4 > text.size())
                lines_.fail("expected a port mask, such as 00060000");
            for (unsigned bit = 0; bit < 16; ++bit) {
                if ((*bits >> bit & 1) != 0) add_port(4 * start + bit);
            }
        }
    }

    void add_port(std::optional<std::uint64_t> port) {
        if (!port || *port > number(last_port)) lines_.fail("expected a port from 0x000 to 0x0FE");
        if (at_) tables_[lid_].push_back({*at_, static_cast<Port>(*port)});
    }

    LineReader& lines_;
    const Fabric& fabric_;
    Mfts tables_;
    Section section_ = Section::None;
    std::optional<SwitchIndex> at_;
    Lid lid_ = no_lid;
    bool has_known_switch_ = false;
};

}  // namespace

Mfts read_mcfdbs(std::istream& input, const std::string& file_name, const Fabric& fabric) {
    LineReader lines(input, file_name, most_gibibytes_of_tables);
    return MaskParser(lines, fabric).run();
}

void write_mcfdbs(std::ostream& output, const Fabric& fabric, const Mfts& tables) {
    std::vector<std::string> masks(fabric.switch_count());
    for (const auto& [lid, tree] : tables) {
        SwitchIndex previous = no_index;
        for (const SwitchPort bit : tree) {
            if (std::exchange(previous, bit.owner) != bit.owner)
                masks[bit.owner] += fmt::format("\n0x{:04X} :", number(lid));
            masks[bit.owner] += fmt::format(" 0x{:03X} ", number(bit.port));
        }
    }
    for (SwitchIndex at = 0; at < masks.size(); ++at) {
        if (masks[at].empty()) continue;
        output << "\nSwitch " << to_string(fabric.switches()[at].guid) << "\nLID    : Out Port(s)"
               << masks[at] << '\n';
    }
}

}  // namespace ibweave
