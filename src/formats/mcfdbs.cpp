#include "formats/mcfdbs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ostream>

#include "formats/line_reader.hpp"
#include "formats/scanner.hpp"

namespace ibweave {

namespace {

void read_mask(const LineReader& lines, Scanner line, SwitchIndex at, MulticastTables& tables) {
    const auto lid = line.hexadecimal();
    if (!lid || *lid < number(first_multicast_lid) || *lid > number(last_multicast_lid) ||
        !line.take(":")) {
        lines.fail("expected a multicast LID and its ports, such as 0xC001 : 0x002 0x004");
    }
    while (!line.at_end()) {
        const auto port = line.hexadecimal();
        if (!port || *port > number(last_port)) lines.fail("expected a port from 0x000 to 0x0FE");
        if (at != no_index)
            tables[static_cast<Lid>(*lid)].push_back({at, static_cast<Port>(*port)});
    }
}

}  // namespace

MulticastTables read_mcfdbs(std::istream& input, const std::string& file_name,
                            const Fabric& fabric) {
    MulticastTables tables;
    LineReader lines(input, file_name);
    std::optional<SwitchIndex> at;
    bool has_text = false;
    bool has_known_switch = false;
    while (const auto text = lines.next()) {
        Scanner line(*text);
        has_text = has_text || !line.at_end();
        if (line.take("Switch")) {
            const auto guid = line.hexadecimal();
            if (!guid || !line.at_end()) lines.fail("expected the switch's GUID and nothing more");
            at = fabric.find_switch(Guid{*guid}).value_or(no_index);
            has_known_switch = has_known_switch || at != no_index;
        } else if (text->starts_with("0x")) {
            if (!at) lines.fail("this mask comes before any \"Switch\" heading");
            read_mask(lines, line, *at, tables);
        }
    }
    if (has_text && !has_known_switch)
        lines.fail("the file ends with no mask of any switch of this fabric");
    for (auto& [lid, tree] : tables) sort_and_drop_repeats(tree);
    return tables;
}

void write_mcfdbs(std::ostream& output, const Fabric& fabric, const MulticastTables& tables) {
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
