#pragma once

#include "unicast/request.hpp"

namespace ibweave {

/// Where each rail has cables of its own, laid out as the first rail's are: which port, leaf and
/// link of the first rail stands for which of another.
class TwinRails {
public:
    explicit TwinRails(const Request& request);

    /// Without the first.
    std::size_t count() const { return links_.size(); }

    /// The same node's port on the first rail. no_index unless `port` is on a twin of that.
    EndpointIndex model_of(EndpointIndex port) const { return models_[port]; }

    /// The rail of a leaf, which is no_index unless it is a twin, and its model on the first.
    struct Leaf {
        std::uint32_t rail = no_index;
        SwitchIndex model = no_index;
    };
    const Leaf& leaf(SwitchIndex at) const { return leaves_[at]; }

    /// Of a link of the first rail. no_index if that rail lacks it.
    LinkIndex twin_of(LinkIndex link, std::uint32_t rail) const { return links_[rail][link]; }

    /// The links of the first rail whose twin is missing or slower, once for each such rail.
    std::span<const LinkIndex> unmatched_links() const { return unmatched_; }

private:
    std::vector<EndpointIndex> models_;
    std::vector<Leaf> leaves_;                   ///< By switch.
    std::vector<std::vector<LinkIndex>> links_;  ///< By twin rail, and by link.
    std::vector<LinkIndex> unmatched_;
};

}  // namespace ibweave
