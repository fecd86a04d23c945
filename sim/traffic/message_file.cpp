#include "traffic/message_file.hpp"

#include <algorithm>

#include "formats/config/groups_file.hpp"
#include "formats/text/words.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace ibweave {

namespace {

constexpr std::size_t most_messages = 20'000'000;
constexpr Time latest_cycle = Time{1} << 40;

Message read_message(Words& words, const PortNames& names, std::span<const Group> groups,
                     unsigned flit_bytes) {
    Message message{.time = parse_count(words.next("a cycle"), "the cycle", 0, latest_cycle),
                    .source = names.find(words.next("a source")).endpoint};
    if (const std::string destination = words.next("a destination"); destination != "group") {
        message.destination = names.find(destination).endpoint;
    } else {
        message.group = static_cast<std::uint32_t>(find_group(words.next("a group"), groups));
        if (!std::ranges::binary_search(groups[message.group].senders, message.source))
            throw InputError("the source is no sender of that group");
    }
    const std::uint64_t bytes = parse_count(words.next("a size in bytes"), "the size", 1,
                                            std::uint64_t{most_message_flits} * flit_bytes);
    message.flits = static_cast<std::uint32_t>((bytes + flit_bytes - 1) / flit_bytes);
    return message;
}

}  // namespace

Workload read_messages(std::istream& input, const std::string& file_name, const PortNames& names,
                       std::span<const Group> groups, unsigned flit_bytes) {
    Workload workload{.groups = {groups.begin(), groups.end()}};
    read_lines_of_words(input, file_name, [&](Words& words) {
        if (workload.script.size() == most_messages)
            throw InputError("there are more than {} messages", most_messages);
        workload.script.push_back(read_message(words, names, groups, flit_bytes));
    });
    if (workload.script.empty()) throw InputError(file_name + ": there is no message in it");
    std::ranges::stable_sort(workload.script, {}, &Message::time);
    return workload;
}

}  // namespace ibweave
