#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "fabric/guid_index.hpp"
#include "fabric/inventory.hpp"

namespace ibweave {

/// Routing needs memory for each pair of switches, so their number is limited.
inline constexpr SwitchIndex most_switches = 16'000;

/// One switch port, seen as the way out through it. Every port has one, cabled or not, and so has
/// port 0, which leads to the switch's management endpoint.
struct Link {
    SwitchIndex owner = no_index;
    SwitchIndex peer_switch = no_index;
    EndpointIndex peer_endpoint = no_index;
    Port port{};
    Port peer_port{};
    Rate rate;
    float gigabits = 0;  ///< Of `rate`; if that is unknown, of the links around this one.

    bool leads_to_switch() const { return peer_switch != no_index; }
    bool leads_to_endpoint() const { return peer_endpoint != no_index; }
    bool is_cabled() const { return leads_to_switch() || leads_to_endpoint(); }
};

/// One subnet, immutable, in flat arrays.
///
/// The order is canonical, which is why routing does not depend on the order of a dump's records:
/// switches by description (numbers compared as numbers) and then GUID, links by switch and port,
/// endpoints by the switch and port they are attached to.
class Fabric {
public:
    /// Takes one piece from split_into_subnets. Throws RoutingError if it has too many switches,
    /// and std::invalid_argument if a port is out of range or used twice.
    explicit Fabric(Inventory inventory);

    /// The same with fewer cables between switches, each named by either end or both, and with the
    /// same indices. The two share their switches and endpoints.
    Fabric without_cables(std::span<const LinkIndex> cables) const;
    Fabric without_cable(LinkIndex cable) const { return without_cables({&cable, 1}); }

    std::span<const Switch> switches() const { return switches_; }
    std::span<const Endpoint> endpoints() const { return endpoints_; }
    std::span<const Link> links() const { return links_; }

    SwitchIndex switch_count() const { return static_cast<SwitchIndex>(switches_.size()); }
    EndpointIndex endpoint_count() const { return static_cast<EndpointIndex>(endpoints_.size()); }
    LinkIndex link_count() const { return static_cast<LinkIndex>(links_.size()); }

    /// Indexed by port number.
    std::span<const Link> links_of(SwitchIndex owner) const {
        return links().subspan(first_link_[owner], first_link_[owner + 1] - first_link_[owner]);
    }
    /// For a port that a table names, which the switch may not have. It then leads nowhere.
    const Link& link_at(SwitchIndex owner, Port port) const {
        static constexpr Link none;
        return number(port) < links_of(owner).size() ? links_[link_index(owner, port)] : none;
    }

    LinkIndex link_index(SwitchIndex owner, Port port) const {
        return first_link_[owner] + number(port);
    }
    /// The same cable in the other direction. `link` must lead to a switch.
    LinkIndex reverse(LinkIndex link) const {
        return link_index(links_[link].peer_switch, links_[link].peer_port);
    }

    /// The switch port that an endpoint is attached to.
    LinkIndex link_to(EndpointIndex endpoint) const {
        return link_index(endpoints_[endpoint].attached_switch, endpoints_[endpoint].attached_port);
    }

    /// A switch's endpoints run from its own port 0 up to, but not including, end_of_endpoints.
    EndpointIndex management_endpoint(SwitchIndex owner) const { return first_endpoint_[owner]; }
    EndpointIndex end_of_endpoints(SwitchIndex owner) const { return first_endpoint_[owner + 1]; }

    /// Endpoints that carry traffic: on one switch, and in all.
    unsigned hosts_on(SwitchIndex owner) const { return hosts_on_[owner]; }
    unsigned host_count() const { return host_count_; }

    /// Whether data can enter the fabric at that switch: from a host, or from an unknown peer.
    bool takes_in_data(SwitchIndex owner) const {
        return hosts_on_[owner] > 0 || !switches_[owner].ports_without_peer.empty();
    }

    bool has_unknown_peer(SwitchPort place) const;

    bool leads_to_host(const Link& link) const {
        return link.leads_to_endpoint() && endpoints_[link.peer_endpoint].carries_traffic();
    }

    std::optional<SwitchIndex> find_switch(Guid node_guid) const {
        return nodes_->switch_by_guid.find(node_guid);
    }
    std::optional<EndpointIndex> find_endpoint(Guid port_guid) const {
        return nodes_->endpoint_by_guid.find(port_guid);
    }

private:
    struct Nodes {
        std::vector<Switch> switches;
        std::vector<Endpoint> endpoints;
        GuidIndex switch_by_guid;
        GuidIndex endpoint_by_guid;
    };

    void lay_out_links(std::span<const Cable> cables);
    std::vector<Endpoint> attach_endpoints(std::vector<Endpoint> endpoints);
    void estimate_unknown_rates();
    Link& free_link(SwitchPort place);

    std::shared_ptr<const Nodes> nodes_;
    std::span<const Switch> switches_;
    std::span<const Endpoint> endpoints_;
    std::vector<Link> links_;
    std::vector<LinkIndex> first_link_;
    std::vector<EndpointIndex> first_endpoint_;
    std::vector<unsigned> hosts_on_;
    unsigned host_count_ = 0;
    bool has_unknown_rates_ = true;
};

/// The parts from which the same fabric could be built again, with the switches at their indices.
Inventory inventory_of(const Fabric& fabric);

/// The connected piece that has that node or port. If it is all there is, the indices stay.
Fabric piece_around(Fabric fabric, Guid guid);

/// One end of each cable between switches.
std::vector<LinkIndex> cables_between_switches(const Fabric& fabric);

/// The switches that the links leave, sorted and each once.
std::vector<SwitchIndex> owners_of(const Fabric& fabric, std::span<const LinkIndex> links);

/// The endpoints that carry traffic.
std::vector<EndpointIndex> hosts_of(const Fabric& fabric);

/// The same by description. Numbers compare as numbers.
std::vector<EndpointIndex> hosts_by_name(const Fabric& fabric);

/// Names for messages, safe to print: `"leaf-3" (0x0002c90200400030)`, then ` port 7` for a link.
std::string switch_name(const Fabric& fabric, SwitchIndex index);
std::string endpoint_name(const Fabric& fabric, EndpointIndex index);
std::string link_name(const Fabric& fabric, LinkIndex index);

/// Both ends, safe to print. `link` must lead to a switch or an endpoint.
std::string cable_name(const Fabric& fabric, LinkIndex link);

/// "switch" and its name for a port 0, and else "cable" and its name.
std::string part_name(const Fabric& fabric, LinkIndex link);

}  // namespace ibweave
