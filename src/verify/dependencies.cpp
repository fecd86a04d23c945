// Credit loops.
//
// Idea. A packet holds its buffer until the next link has room, so each turn makes one link wait
// for another. The fabric can freeze only if these dependencies form a cycle (Dally and Seitz,
// 1987). A depth-first search either numbers all links, each below those it waits for, or meets a
// link twice. Each switch has its unnumbered ports as bits, so one AND finds the next to visit.
//
// Invariant. The numbering is kept, and it proves further turns safe as long as they rise in it.
//
// Cost. Two steps for each link to number them, however many turns there are; a look-up for each
// turn added after that, and another search only when one of them does not rise.

#include "verify/dependencies.hpp"

#include <algorithm>

#include "support/sequences.hpp"

namespace ibweave {

namespace {

using Word = TurnSet::Word;
constexpr unsigned word_bits = TurnSet::word_bits;

class ChannelSearch {
public:
    ChannelSearch(const Fabric& fabric, const TurnSet& turns)
        : level(std::size_t{fabric.link_count()} * turns.vls(), unseen),
          fabric_(fabric),
          turns_(turns),
          open_(std::size_t{fabric.switch_count()} * turns.vls() * turns.words_per_link()) {
        for (LinkIndex link = 0; link < fabric.link_count(); ++link) {
            for (unsigned vl = 0; fabric.links()[link].leads_to_switch() && vl < turns.vls(); ++vl)
                flip({link, static_cast<Vl>(vl)});
        }
    }

    /// A channel on a cycle, or no_index.
    ChannelIndex run() {
        for (unsigned vl = 0; vl < turns_.vls(); ++vl) {
            for (LinkIndex link = 0; link < fabric_.link_count(); ++link) {
                const Channel start{link, static_cast<Vl>(vl)};
                if (level[index_of(start)] != unseen || !fabric_.links()[link].leads_to_switch())
                    continue;
                if (const ChannelIndex on_cycle = search_from(start); on_cycle != no_index)
                    return on_cycle;
            }
        }
        return no_index;
    }

    std::vector<std::uint32_t> level;

private:
    static constexpr std::uint32_t unseen = 0;
    static constexpr std::uint32_t on_the_path = 1;

    struct Channel {
        LinkIndex link = no_index;
        Vl vl{};
    };

    ChannelIndex index_of(Channel channel) const {
        return channel_of(fabric_, channel.link, channel.vl);
    }

    Word* open_ports(SwitchIndex at, Vl vl) {
        return &open_[(std::size_t{at} * turns_.vls() + number(vl)) * turns_.words_per_link()];
    }

    void flip(Channel channel) {
        const Link& link = fabric_.links()[channel.link];
        open_ports(link.owner, channel.vl)[number(link.port) / word_bits] ^=
            Word{1} << number(link.port) % word_bits;
    }

    Channel open_successor(Channel channel) {
        const SwitchIndex at = fabric_.links()[channel.link].peer_switch;
        for (unsigned next = 0; next < turns_.vls(); ++next) {
            const auto vl = static_cast<Vl>(next);
            const std::span<const Word> ports = turns_.ports_after(channel.link, channel.vl, vl);
            for (std::size_t word = 0; word < ports.size(); ++word) {
                if (const Word both = ports[word] & open_ports(at, vl)[word]; both != 0)
                    return {fabric_.link_index(
                                at, static_cast<Port>(word * word_bits + std::countr_zero(both))),
                            vl};
            }
        }
        return {};
    }

    ChannelIndex search_from(Channel start) {
        for (path_.push_back(start); !path_.empty();) {
            const Channel last = path_.back();
            level[index_of(last)] = on_the_path;
            if (const Channel next = open_successor(last); next.link != no_index) {
                if (level[index_of(next)] == on_the_path) return index_of(next);
                path_.push_back(next);
                continue;
            }
            level[index_of(last)] = --lowest_level_;
            flip(last);
            path_.pop_back();
        }
        return no_index;
    }

    const Fabric& fabric_;
    const TurnSet& turns_;
    std::vector<Word> open_;  ///< By switch and VL: the ports whose channels have no level yet.
    std::vector<Channel> path_;
    std::uint32_t lowest_level_ = no_index;
};

}  // namespace

std::string describe_cycle(const Fabric& fabric, const Cycle& cycle) {
    std::string text;
    const bool has_vls = std::ranges::max(cycle) >= fabric.link_count();
    for (const ChannelIndex channel : cycle) {
        text += link_name(fabric, channel % fabric.link_count());
        text += has_vls ? " VL " + std::to_string(channel / fabric.link_count()) + " -> " : " -> ";
    }
    return text + "back to the first";
}

bool has_cycle(const Fabric& fabric, const TurnSet& turns) {
    return ChannelSearch(fabric, turns).run() != no_index;
}

Dependencies::Dependencies(const Fabric& fabric, TurnSet turns)
    : fabric_(&fabric), turns_(std::move(turns)) {
    cycle_ = number_channels();
}

std::vector<ChannelIndex> Dependencies::last_first() const {
    return sorted_indices(level_.size(), std::greater{},
                          [&](ChannelIndex channel) { return level_[channel]; });
}

Cycle Dependencies::cycle_with(std::span<const Turn> turns) const {
    if (all_rise(turns)) return {};
    TurnSet more = turns_;
    for (const Turn turn : turns) more.insert(turn);
    return Dependencies(*fabric_, std::move(more)).cycle();
}

void Dependencies::add(std::span<const Turn> turns) {
    for (const Turn turn : turns) turns_.insert(turn);
    if (!all_rise(turns)) cycle_ = number_channels();
}

bool Dependencies::all_rise(std::span<const Turn> turns) const {
    return std::ranges::all_of(turns, [&](Turn turn) {
        const ChannelIndex next = channel_after(*fabric_, turn);
        return next == no_index ||
               (!level_.empty() &&
                level_[channel_of(*fabric_, turn.in, turn.in_vl)] < level_[next]);
    });
}

Cycle Dependencies::number_channels() {
    ChannelSearch search(*fabric_, turns_);
    if (const ChannelIndex on_cycle = search.run(); on_cycle != no_index)
        return shortest_cycle_through(on_cycle);
    level_ = std::move(search.level);
    return {};
}

Cycle Dependencies::shortest_cycle_through(ChannelIndex start) const {
    std::vector<ChannelIndex> reached_from(std::size_t{fabric_->link_count()} * turns_.vls(),
                                           no_index);
    std::vector<ChannelIndex> queue{start};
    for (std::size_t done = 0; reached_from[start] == no_index; ++done) {
        const ChannelIndex channel = queue[done];
        for_each_successor(*fabric_, turns_, channel, [&](ChannelIndex next) {
            if (reached_from[next] != no_index) return;
            reached_from[next] = channel;
            queue.push_back(next);
        });
    }
    Cycle cycle{reached_from[start]};
    while (cycle.back() != start) cycle.push_back(reached_from[cycle.back()]);
    std::ranges::reverse(cycle);
    return cycle;
}

}  // namespace ibweave
