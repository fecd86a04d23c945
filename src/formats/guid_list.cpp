#include "formats/guid_list.hpp"

#include "formats/line_reader.hpp"
#include "formats/scanner.hpp"

namespace ibweave {

GuidList read_guid_list(std::istream& input, const std::string& file_name) {
    constexpr std::size_t most_guids = 1'000'000;
    GuidList list;
    LineReader lines(input, file_name);
    while (const auto text = lines.next()) {
        if (text->empty() || text->starts_with('#')) continue;
        Scanner line(*text);
        Scanner first(line.word());
        const auto guid = first.integer();
        if (!guid || (!first.at_end() && !first.take("#")))
            lines.fail("expected a GUID, such as 0x0002c90200400030");
        line.take("\"");
        list.try_emplace(Guid{*guid},
                         trimmed(line.rest().substr(0, line.rest().find_first_of("\"#"))));
        if (list.size() > most_guids) lines.fail("a list may hold a million GUIDs at most");
    }
    return list;
}

GuidList load_guid_list(const std::string& path) {
    if (path.empty()) return {};
    std::ifstream input = open_for_reading(path);
    return read_guid_list(input, path);
}

}  // namespace ibweave
