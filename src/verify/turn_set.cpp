#include "verify/turn_set.hpp"

#include <algorithm>

namespace ibweave {

TurnSet::TurnSet(const Fabric& fabric, unsigned vls)
    : vls_(vls),
      links_(fabric.link_count()),
      words_per_link_(
          std::ranges::max_element(fabric.switches(), {}, &Switch::port_count)->port_count /
              word_bits +
          1),
      words_(std::size_t{links_} * vls * vls * words_per_link_) {}

void TurnSet::insert_all(const TurnSet& other) {
    std::ranges::transform(words_, other.words_, words_.begin(), std::bit_or{});
}

}  // namespace ibweave
