#include "emulator/soak.hpp"

#include <optional>
#include <random>

namespace ibweave {

namespace {

/// With this many parts out, every event that touches a part is a repair.
constexpr std::size_t most_parts_out = 24;

class EventDrawer {
public:
    EventDrawer(const EmulatedFabric& emulated, std::uint64_t seed)
        : emulated_(emulated),
          fabric_(emulated.whole()),
          cables_(cables_between_switches(fabric_)),
          random_(seed) {
        for (EndpointIndex port = 0; port < fabric_.endpoint_count(); ++port) {
            if (fabric_.endpoints()[port].carries_traffic())
                hosts_.push_back(fabric_.link_to(port));
        }
    }

    /// Nothing if the kind of part that was drawn does not exist.
    std::optional<Event> draw() {
        if (random_() % 4 == 0) return change_a_group();
        const EventBatch repairs = emulated_.restoration();
        if (random_() % most_parts_out < repairs.size()) return any_of(repairs);
        const std::uint64_t kind = random_() % 10;
        if (kind == 0) {
            const auto at = static_cast<SwitchIndex>(random_() % fabric_.switch_count());
            return Event{Event::Kind::SwitchDown, fabric_.link_index(at, management_port)};
        }
        const std::vector<LinkIndex>& links = kind <= 3 ? hosts_ : cables_;
        if (links.empty()) return std::nullopt;
        const LinkIndex link = any_of(links);
        const Rate rate = fabric_.links()[link].rate;
        if (kind == 4 && rate.known()) return Event{Event::Kind::LinkRate, link, {1, rate.speed}};
        return Event{Event::Kind::LinkDown, link};
    }

private:
    template <typename Item>
    Item any_of(const std::vector<Item>& items) {
        return items[random_() % items.size()];
    }

    std::optional<Event> change_a_group() {
        if (emulated_.groups().empty() || hosts_.empty()) return std::nullopt;
        const std::size_t group = random_() % emulated_.groups().size();
        const std::vector<EndpointIndex>& members = emulated_.groups()[group].receivers;
        if (members.empty() || random_() % 2 == 0)
            return Event{Event::Kind::Join, any_of(hosts_), {}, group};
        return Event{Event::Kind::Leave, fabric_.link_to(any_of(members)), {}, group};
    }

    const EmulatedFabric& emulated_;
    const Fabric& fabric_;
    std::vector<LinkIndex> cables_;
    std::vector<LinkIndex> hosts_;
    std::mt19937_64 random_;
};

}  // namespace

std::vector<EventBatch> random_history(EmulatedFabric emulated, std::size_t count,
                                       std::uint64_t seed) {
    EventDrawer drawer(emulated, seed);
    std::vector<EventBatch> history;
    while (history.size() < count) {
        const std::optional<Event> event = drawer.draw();
        if (!event) continue;
        emulated.apply(*event);
        history.push_back({*event});
    }
    if (EventBatch repairs = emulated.restoration(); !repairs.empty())
        history.push_back(std::move(repairs));
    return history;
}

}  // namespace ibweave
