// Switch: 0x0002c90200400030 leaf-3:
//      3   17[  ] ==( 4X 25.78125 Gbps Active/ LinkUp)==>   12    1[  ] "node01" ( )
// CA: node01:
//      0x0002c90300001001 12 1[  ] ==( 4X 25.78125 Gbps Active/ LinkUp)==>  3 17[  ] "leaf-3" ( )
//
// The far end has no GUID, so it is the line that tells of the same cable from there. With -l there
// are no headings and both ends have a GUID, and a switch is known by a GUID with several ports.
// With --switches-only as well, an adapter is what no line tells of.

#include "formats/topology/link_list_reader.hpp"
#include "formats/topology/topology_dialects.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <map>

namespace ibweave {

namespace {

class LinkInfoReader : LinkListReader {
public:
    explicit LinkInfoReader(LineReader& lines) : LinkListReader(lines) {}

    std::vector<NodeRecord> run() && {
        while (const auto text = lines_.next()) {
            if (is_link_info(*text))
                read_port(Scanner(*text));
            else
                read_heading(Scanner(*text));
        }
        if (lists_switches_only()) {
            require_a_whole_last_switch();
            add_adapters();
        }
        for (const auto& [cable, sighting] : sightings_)
            add_link(sighting.line, typed(sighting.near), typed(far_end_of(sighting)),
                     sighting.rate);
        for (const auto& [guid, last] : last_idle_ports_) list_.add_idle_port(0, typed(last));
        for (const LinkEnd& port : ports_without_peer_) list_.add_port_without_peer(0, typed(port));
        return std::move(list_).records();
    }

private:
    struct Sighting {
        std::size_t line;
        LinkEnd near;
        LinkEnd far;
        Rate rate;
    };
    using EndKey = std::tuple<Guid, Lid, Port, std::string>;

    EndKey key_of(const LinkEnd& end) const {
        if (one_line_) return {end.guid, no_lid, end.port, ""};
        return {Guid{}, end.lid, end.port, std::string(trimmed(end.description))};
    }

    bool lists_switches_only() const {
        return one_line_ && std::ranges::all_of(first_ports_, [](const auto& node) {
                   return node.second == management_port;
               });
    }

    /// Idle ports have lines too, and nothing else would tell of the hosts on the lines that are
    /// lost.
    void require_a_whole_last_switch() const {
        const auto is_larger = [&](const auto& other) {
            return other.first == last_node_ || other.second > last_ports_.at(last_node_);
        };
        if (last_ports_.size() > 1 && std::ranges::all_of(last_ports_, is_larger))
            lines_.fail(
                "the last switch has fewer ports than any other; if the file is not truncated, "
                "make it without --switches-only");
    }

    /// A switch that is cut off the file's end shows by its several cables, or by a high port.
    void add_adapters() {
        constexpr Port last_adapter_port{2};
        std::map<Guid, std::vector<Sighting>> unlisted;
        for (const auto& [cable, seen] : sightings_) {
            if (!first_ports_.contains(seen.far.guid)) unlisted[seen.far.guid].push_back(seen);
        }
        for (auto& [guid, cables] : unlisted) {
            Sighting& seen = cables.front();
            if (cables.size() > 1 || seen.far.port > last_adapter_port) continue;
            seen.far.node = {NodeType::Adapter, guid};
            seen.far.description = std::string(trimmed(seen.far.description));
            std::swap(seen.near, seen.far);
            first_ports_.emplace(guid, seen.near.port);
            sightings_.try_emplace({key_of(seen.near), key_of(seen.far)}, seen);
        }
    }

    void read_heading(Scanner line) {
        if (Scanner old = line; old.take("Switch") && old.has_hexadecimal_prefix())
            lines_.fail(
                "this is the output of an old iblinkinfo, which lacks the adapters' GUIDs; use "
                "ibnetdiscover");
        const auto type = line.take("Switch:")   ? NodeType::Switch
                          : line.take("CA:")     ? NodeType::Adapter
                          : line.take("Router:") ? NodeType::Router
                                                 : NodeType{};
        if (type == NodeType{}) return;
        const Guid guid{type == NodeType::Switch ? require(line.hexadecimal(), "the switch's GUID")
                                                 : 0};
        if (!line.rest().ends_with(':')) missing("the description");
        heading_ = {.node = {type, guid},
                    .guid = guid,
                    .description = std::string(line.rest().substr(0, line.rest().size() - 1))};
    }

    void read_port(Scanner line) {
        Sighting seen{lines_.line_number(), heading_};
        read_near_end(Scanner(line.until("==(").value()), seen.near);
        Scanner state(require(line.until("==>"), "the link's state"));
        const std::string_view width = state.word();
        seen.rate = rate_of(width, state.rest());
        const auto [earlier, fresh] = first_ports_.try_emplace(seen.near.guid, seen.near.port);
        if (!fresh && one_line_) earlier->second = management_port;
        require_room_beside(first_ports_.size());
        last_ports_[last_node_ = seen.near.guid] = seen.near.port;
        if (line.take("[") || line.take("\"")) {
            last_idle_ports_[seen.near.guid] = seen.near;
            if (state.skip_past("LinkUp")) ports_without_peer_.push_back(seen.near);
            return;
        }
        if (one_line_) seen.far.guid = Guid{require(line.hexadecimal(), "the peer's GUID")};
        read_lid_and_port(line, seen.far);
        seen.far.description = quoted_in(line.rest());
        if (!sightings_.try_emplace({key_of(seen.near), key_of(seen.far)}, seen).second)
            lines_.fail(
                "an earlier link has the same LIDs, ports and descriptions; use iblinkinfo -l, "
                "which gives GUIDs");
    }

    void read_near_end(Scanner text, LinkEnd& end) {
        if (text.has_hexadecimal_prefix())
            end.node.guid = end.guid = Guid{require(text.hexadecimal(), "the port's GUID")};
        if (text.rest().starts_with('"')) {
            one_line_ = true;
            end.node.type = NodeType::Adapter;
            end.description = trimmed(quoted_in(text.rest()));
            text = Scanner(text.rest().substr(text.rest().rfind('"') + 1));
        }
        if (end.node.type == NodeType{} || end.guid == Guid{})
            lines_.fail("this port belongs to no node: the heading is missing");
        read_lid_and_port(text, end);
    }

    void read_lid_and_port(Scanner& text, LinkEnd& end) const {
        end.lid = valid_lid(require(text.decimal(), "the LID"));
        end.port = valid_port(require(text.decimal(), "the port's number"));
    }

    const LinkEnd& far_end_of(const Sighting& seen) const {
        const auto back = sightings_.find({key_of(seen.far), key_of(seen.near)});
        if (back == sightings_.end())
            fail_at(lines_.file_name(), seen.line,
                    fmt::format("no line tells of this cable from port {} of {}; is the file "
                                "truncated, or made with a filter? --switches-only needs -l too",
                                number(seen.far.port), quote(seen.far.description)));
        return back->second.near;
    }

    LinkEnd typed(LinkEnd end) const {
        if (first_ports_.at(end.guid) == management_port) end.node.type = NodeType::Switch;
        return end;
    }

    LinkEnd heading_;
    bool one_line_ = false;
    std::map<std::pair<EndKey, EndKey>, Sighting> sightings_;
    std::map<Guid, Port> first_ports_;  ///< With -l, port 0 once a second one is seen.
    std::map<Guid, LinkEnd> last_idle_ports_;
    std::vector<LinkEnd> ports_without_peer_;
    std::map<Guid, Port> last_ports_;
    Guid last_node_{};
};

}  // namespace

bool is_link_info(std::string_view line) {
    Scanner text(line);
    return (text.has_hexadecimal_prefix() || text.decimal()) && text.skip_past("==(");
}

std::vector<NodeRecord> read_link_info(LineReader& lines) {
    return LinkInfoReader(lines).run();
}

}  // namespace ibweave
