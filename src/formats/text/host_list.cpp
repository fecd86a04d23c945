#include "formats/text/host_list.hpp"

#include "formats/text/scanner.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

#include <fmt/format.h>
#include <algorithm>

namespace ibweave {

namespace {

constexpr std::size_t most_names = 100'000;
constexpr std::size_t longest_name = 256;

void require_room_for_names(std::size_t count) {
    if (count > most_names) throw InputError("a host list may name {} hosts at most", most_names);
}

/// From "001-003,7". The first number of a range sets the width.
std::vector<std::string> expand_ranges(std::string_view ranges) {
    std::vector<std::string> numbers;
    Scanner text(ranges);
    do {
        const std::size_t width = std::min(
            {text.rest().find_first_not_of("0123456789"), text.rest().size(), longest_name});
        const auto first = text.decimal();
        const auto last = text.take("-") ? text.decimal() : first;
        if (!first || !last || *last < *first || (!text.at_end() && !text.rest().starts_with(',')))
            throw InputError("expected rising ranges in brackets, such as [001-128,200], not {}",
                             quote(ranges));
        for (std::uint64_t step = 0; step <= *last - *first; ++step) {
            numbers.push_back(fmt::format("{:0{}}", *first + step, width));
            require_room_for_names(numbers.size());
        }
    } while (text.take(","));
    return numbers;
}

std::vector<std::string> each_with_each(const std::vector<std::string>& heads,
                                        const std::vector<std::string>& tails) {
    require_room_for_names(heads.size() * tails.size());
    if (heads.back().size() + tails.back().size() > longest_name)
        throw InputError("a name in a host list is too long");
    std::vector<std::string> names;
    for (const std::string& head : heads) {
        for (const std::string& tail : tails) names.push_back(head + tail);
    }
    return names;
}

}  // namespace

std::vector<std::string> expand_host_list(std::string_view list) {
    std::vector<std::string> all;
    std::vector<std::string> names{""};
    while (true) {
        const std::string_view literal = list.substr(0, list.find_first_of("[,"));
        list.remove_prefix(literal.size());
        if (!literal.empty()) names = each_with_each(names, {std::string(literal)});
        if (list.starts_with('[')) {
            const std::size_t end = list.find(']');
            if (end == std::string_view::npos)
                throw InputError("a bracket in a host list is not closed");
            names = each_with_each(names, expand_ranges(list.substr(1, end - 1)));
            list.remove_prefix(end + 1);
            continue;
        }
        all.insert(all.end(), names.begin(), names.end());
        require_room_for_names(all.size());
        if (list.empty()) return all;
        list.remove_prefix(1);
        names = {""};
    }
}

}  // namespace ibweave
