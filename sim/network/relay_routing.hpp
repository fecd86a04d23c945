#pragma once

#include "network/routing.hpp"

#include <map>
#include <memory>
#include <tuple>

namespace ibweave {

/// Multicast in which hosts pass a message on, over another routing without faults.
class RelayRouting : public Routing {
public:
    explicit RelayRouting(std::shared_ptr<const Routing> carrier) : carrier_(std::move(carrier)) {}

    /// A holder makes its sends in the order in which they were added.
    void add_send(EndpointIndex holder, EndpointIndex source, std::size_t group, Header header) {
        sends_[{group, source, holder}].push_back(std::move(header));
    }

    unsigned vls() const override { return carrier_->vls(); }
    Header address(EndpointIndex source, EndpointIndex destination) const override {
        return carrier_->address(source, destination);
    }
    Header address_group(EndpointIndex source, std::size_t group) const override {
        return carrier_->address_group(source, group);
    }
    void route(const Header& header, const Position& position,
               std::vector<Exit>& exits) const override {
        carrier_->route(header, position, exits);
    }

    void pass_on(EndpointIndex holder, EndpointIndex source, std::size_t group,
                 std::vector<Header>& sends) const override {
        if (const auto found = sends_.find({group, source, holder}); found != sends_.end())
            sends.insert(sends.end(), found->second.begin(), found->second.end());
    }

private:
    std::shared_ptr<const Routing> carrier_;
    std::map<std::tuple<std::size_t, EndpointIndex, EndpointIndex>, std::vector<Header>> sends_;
};

}  // namespace ibweave
