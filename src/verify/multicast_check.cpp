// Does each receiver get exactly one copy?
//
// Idea. Replay the switches' own rule: copy to every port in the mask but the one the packet came
// in on. A switch that is entered once hands one copy to each endpoint in its mask, so those ports
// are counted in advance and a flood passes only between switches. All senders on one switch share
// a flood, apart from their own ports.
//
// One flood is enough where it has shown a tree whose cables all run both ways: a flood from any
// other of its switches reaches the same ones. If each of its tips has a sender, every turn is
// taken.
//
// Cost. The tree's switches; for other trees, times the switches that have senders.

#include "verify/multicast_check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace ibweave {

namespace {

struct Role {
    bool receives;
    bool in_mask;
};

struct Branch;

/// What one switch does with the group's packets.
struct Fork {
    std::vector<Branch> branches;
    unsigned receivers = 0;
    std::vector<Port> strays;  ///< Ports in the mask that lead to an endpoint that is no receiver.
    bool has_sender = false;
    SwitchIndex flooded_from = no_index;
};

struct Branch {
    LinkIndex link = no_index;
    Fork* next = nullptr;
    bool turns_noted = false;
};

class Flood {
public:
    Flood(const Fabric& fabric, const Group& group, const MulticastTree& tree, Faults& faults)
        : fabric_(fabric),
          group_(group),
          tree_(tree),
          faults_(faults),
          roles_(fabric.endpoint_count()) {
        for (const EndpointIndex receiver : group.receivers) roles_[receiver].receives = true;
        for (const SwitchPort output : tree) add_output(output);
        SwitchIndex previous = no_index;
        for (const EndpointIndex sender : group.senders) {
            const SwitchIndex at = fabric.endpoints()[sender].attached_switch;
            if (std::exchange(previous, at) != at) forks_[at].has_sender = true;
        }
    }

    void send_from(EndpointIndex sender) {
        const Endpoint& source = fabric_.endpoints()[sender];
        const SwitchIndex at = source.attached_switch;
        if (at != origin_ && !same_from_everywhere_) spread_from(at);
        const bool in_mask = roles_[sender].in_mask;
        const bool receives = roles_[sender].receives;
        const auto note = [&](FaultKind kind, std::size_t count, auto what) {
            if (count == 0) return;
            note_faults(faults_, kind, count, [&] {
                return fmt::format("a packet from {} to group {:#06x} {}",
                                   endpoint_name(fabric_, sender), number(group_.lid), what());
            });
        };
        note(FaultKind::MulticastDuplicate, duplicates_,
             [&] { return fmt::format("enters {} twice", switch_name(fabric_, entered_twice_)); });
        note(FaultKind::MulticastLoss,
             group_.receivers.size() - delivered_ - (receives && !in_mask ? 1 : 0),
             [&] { return "does not reach " + endpoint_name(fabric_, first_missed(sender)); });
        note(FaultKind::MulticastStray, strays_ - (in_mask && !receives ? 1 : 0), [&] {
            const SwitchPort stray = first_stray(attachment_of(source));
            return fmt::format("leaves {} by port {}, which has no receiver",
                               switch_name(fabric_, stray.owner), number(stray.port));
        });
    }

    std::vector<Turn> take_turns() { return std::move(turns_); }

private:
    void add_output(SwitchPort output) {
        if (last_fork_.first != output.owner) last_fork_ = {output.owner, &forks_[output.owner]};
        Fork& fork = *last_fork_.second;
        const Link& link = fabric_.link_at(output.owner, output.port);
        if (link.leads_to_endpoint()) roles_[link.peer_endpoint].in_mask = true;
        if (link.leads_to_switch()) {
            fork.branches.push_back(
                {fabric_.link_index(output.owner, output.port), &forks_[link.peer_switch]});
        } else if (link.leads_to_endpoint() && roles_[link.peer_endpoint].receives) {
            ++fork.receivers;
        } else if (link.leads_to_endpoint()) {
            fork.strays.push_back(output.port);
        }
    }

    void spread_from(SwitchIndex origin) {
        const bool first = std::exchange(origin_, origin) == no_index;
        delivered_ = strays_ = duplicates_ = 0;
        enter(forks_[origin], nullptr);
        while (!underway_.empty()) {
            Branch* branch = underway_.back();
            underway_.pop_back();
            if (branch->next->flooded_from != origin) {
                enter(*branch->next, branch);
            } else if (duplicates_++ == 0) {
                entered_twice_ = fabric_.links()[branch->link].peer_switch;
            }
        }
        same_from_everywhere_ =
            first && duplicates_ == 0 && group_.senders.size() > 1 && is_two_way_tree();
        if (!same_from_everywhere_) return;
        for (auto& [at, fork] : forks_) {
            for (Branch& branch : fork.branches) note_turns(branch);
        }
    }

    /// With no switch entered twice, the flood took one branch into each switch but its origin, and
    /// any other branch leads back the way it came.
    bool is_two_way_tree() const {
        std::size_t branches = 0;
        for (const auto& [at, fork] : forks_) {
            if (fork.flooded_from != origin_ || (fork.branches.size() < 2 && !fork.has_sender))
                return false;
            branches += fork.branches.size();
        }
        return branches == 2 * (forks_.size() - 1);
    }

    void note_turns(Branch& arrival) {
        if (std::exchange(arrival.turns_noted, true)) return;
        const LinkIndex back = fabric_.reverse(arrival.link);
        for (const Branch& branch : arrival.next->branches) {
            if (branch.link != back)
                turns_.push_back({arrival.link, fabric_.links()[branch.link].port});
        }
    }

    void enter(Fork& fork, Branch* arrival) {
        fork.flooded_from = origin_;
        delivered_ += fork.receivers;
        strays_ += fork.strays.size();
        const LinkIndex back = arrival != nullptr ? fabric_.reverse(arrival->link) : no_index;
        if (arrival != nullptr) note_turns(*arrival);
        for (Branch& branch : fork.branches) {
            if (branch.link != back) underway_.push_back(&branch);
        }
    }

    EndpointIndex first_missed(EndpointIndex sender) const {
        return *std::ranges::find_if(group_.receivers, [&](EndpointIndex receiver) {
            const SwitchIndex at = fabric_.endpoints()[receiver].attached_switch;
            return receiver != sender &&
                   (!roles_[receiver].in_mask || forks_.at(at).flooded_from != origin_);
        });
    }

    SwitchPort first_stray(SwitchPort ingress) const {
        return *std::ranges::find_if(tree_, [&](SwitchPort output) {
            const Fork& fork = forks_.at(output.owner);
            return output != ingress && fork.flooded_from == origin_ &&
                   std::ranges::binary_search(fork.strays, output.port);
        });
    }

    const Fabric& fabric_;
    const Group& group_;
    const MulticastTree& tree_;
    Faults& faults_;
    std::vector<Role> roles_;  ///< By endpoint.
    std::map<SwitchIndex, Fork> forks_;
    std::pair<SwitchIndex, Fork*> last_fork_{no_index, nullptr};
    std::vector<Turn> turns_;

    SwitchIndex origin_ = no_index;
    bool same_from_everywhere_ = false;
    std::vector<Branch*> underway_;
    std::size_t delivered_ = 0;
    std::size_t strays_ = 0;
    std::size_t duplicates_ = 0;
    SwitchIndex entered_twice_ = no_index;
};

}  // namespace

std::vector<Turn> flood_group(const Fabric& fabric, const Group& group, const MulticastTree& tree,
                              Faults& faults) {
    Flood flood(fabric, group, tree, faults);
    // Sorted senders come switch by switch, so no switch is an origin twice.
    for (const EndpointIndex sender : group.senders) flood.send_from(sender);
    return flood.take_turns();
}

Group group_in_masks(const Fabric& fabric, Lid lid, const MulticastTree& tree) {
    Group group{.lid = lid};
    for (const SwitchPort output : tree) {
        const Link& link = fabric.link_at(output.owner, output.port);
        if (link.leads_to_endpoint()) group.receivers.push_back(link.peer_endpoint);
    }
    group.senders = group.receivers;
    return group;
}

}  // namespace ibweave
