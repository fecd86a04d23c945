#include "theses/collective/halving.hpp"

#include <algorithm>
#include <deque>

namespace ibweave {

void halve_chain(std::span<const EndpointIndex> chain, EndpointIndex root, Send kind,
                 std::vector<Send>& sends) {
    struct Range {
        std::size_t first;
        std::size_t end;
        std::size_t holder;
    };
    std::deque<Range> ranges{
        {0, chain.size(),
         static_cast<std::size_t>(std::ranges::find(chain, root) - chain.begin())}};
    for (; !ranges.empty(); ranges.pop_front()) {
        const auto [first, end, holder] = ranges.front();
        if (end - first < 2) continue;
        const std::size_t centre = first + (end - first + 1) / 2;
        const std::size_t next = holder < centre ? centre : centre - 1;
        sends.push_back({chain[holder], chain[next], kind.phase, kind.direction});
        ranges.push_back({first, centre, std::min(holder, next)});
        ranges.push_back({centre, end, std::max(holder, next)});
    }
}

}  // namespace ibweave
