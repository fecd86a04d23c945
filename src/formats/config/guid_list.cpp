#include "formats/config/guid_list.hpp"

#include "formats/text/line_reader.hpp"
#include "formats/text/scanner.hpp"

namespace ibweave {

GuidList read_guid_list(std::istream& input, const std::string& file_name) {
    constexpr std::size_t most_guids = 1'000'000;
    GuidList list;
    LineReader lines(input, file_name);
    while (const auto text = lines.next()) {
        if (text->empty() || text->starts_with('#')) continue;
        Scanner line(*text);
        const std::string_view first = line.word();
        const auto guid = as_integer(first.substr(0, first.find('#')));
        if (!guid) lines.fail("expected a GUID, such as 0x0002c90200400030");
        line.take("\"");
        list.try_emplace(Guid{*guid},
                         trimmed(line.rest().substr(0, line.rest().find_first_of("\"#"))));
        if (list.size() > most_guids) lines.fail("a list may hold a million GUIDs at most");
    }
    return list;
}

GuidList load_guid_list(const std::string& path) {
    return path.empty() ? GuidList{} : read_file(path, read_guid_list);
}

}  // namespace ibweave
