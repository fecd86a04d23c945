#include "formats/text/host_list.hpp"

#include "formats/text/scanner.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <utility>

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
                                        std::string_view middle,
                                        const std::vector<std::string>& tails) {
    require_room_for_names(heads.size() * tails.size());
    if (heads.back().size() + middle.size() + tails.back().size() > longest_name)
        throw InputError("a name in a host list is too long");
    std::vector<std::string> names;
    for (const std::string& head : heads) {
        for (const std::string& tail : tails)
            names.push_back(std::string(head).append(middle).append(tail));
    }
    return names;
}

/// Takes what comes before the next comma outside brackets. The names are made anew only where they
/// multiply, so the work follows their number, however many brackets there are.
std::vector<std::string> take_pattern(std::string_view& list) {
    std::vector<std::string> names{""};
    std::string common;
    while (true) {
        const std::string_view literal = list.substr(0, list.find_first_of("[,"));
        list.remove_prefix(literal.size());
        common += literal;
        if (!list.starts_with('[')) return each_with_each(names, common, {""});
        const std::size_t end = list.find(']');
        if (end == std::string_view::npos)
            throw InputError("a bracket in a host list is not closed");
        const std::vector<std::string> numbers = expand_ranges(list.substr(1, end - 1));
        list.remove_prefix(end + 1);
        if (numbers.size() == 1)
            common += numbers.front();
        else
            names = each_with_each(names, std::exchange(common, {}), numbers);
    }
}

}  // namespace

std::vector<std::string> expand_host_list(std::string_view list) {
    std::vector<std::string> all;
    while (true) {
        std::ranges::move(take_pattern(list), std::back_inserter(all));
        require_room_for_names(all.size());
        if (list.empty()) return all;
        list.remove_prefix(1);
    }
}

}  // namespace ibweave
