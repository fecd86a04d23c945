#include "formats/tables/guid2lid.hpp"

#include <fmt/format.h>

#include <ostream>

#include "formats/text/line_reader.hpp"
#include "formats/text/scanner.hpp"

namespace ibweave {

LidRecords read_guid2lid(std::istream& input, const std::string& file_name) {
    LidRecords records;
    LineReader lines(input, file_name);
    while (const auto text = lines.next()) {
        Scanner line(*text);
        if (line.at_end() || line.take("#")) continue;
        const auto guid = line.hexadecimal();
        const auto first = line.integer();
        const auto last = line.integer();
        if (!guid || !first || !last || !line.at_end())
            lines.fail("expected a port's GUID, its first LID and its last LID");
        if (*first > *last || *last > 0xFFFF) lines.fail("these LIDs do not form a range");
        const LidBlock block{static_cast<Lid>(*first), static_cast<unsigned>(*last - *first + 1)};
        if (!records.emplace(Guid{*guid}, block).second) {
            lines.fail("{} is listed twice", to_string(Guid{*guid}));
        }
    }
    return records;
}

void write_guid2lid(std::ostream& output, const LidRecords& records) {
    // OpenSM reads a record up to the next empty line.
    for (const auto& [guid, block] : records) {
        output << fmt::format("{} {:#06x} {:#06x}\n\n", to_string(guid), number(block.base),
                              number(block.last()));
    }
}

}  // namespace ibweave
