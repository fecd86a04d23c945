#include "tools/report/flaw_output.hpp"

#include <algorithm>

#include "formats/text/csv.hpp"

namespace ibweave {

namespace {

constexpr std::size_t most_flaws_of_a_kind = 5;

template <typename Node>
std::string cells_of(const Node& node, Port port) {
    return fmt::format("{},{},{}", as_csv(node.description), to_string(node.guid),
                       port == management_port ? "" : std::to_string(number(port)));
}

std::string cells_of_both_ends(const Fabric& fabric, LinkIndex index, SwitchPort peer = {}) {
    if (index == no_index) return ",,,,,,";
    const Link& link = fabric.links()[index];
    std::string far =
        peer.owner != no_index ? cells_of(fabric.switches()[peer.owner], peer.port) : ",,";
    if (link.leads_to_switch()) far = cells_of(fabric.switches()[link.peer_switch], link.peer_port);
    if (link.leads_to_endpoint() && link.port != management_port)
        far = cells_of(fabric.endpoints()[link.peer_endpoint], link.peer_port);
    return fmt::format("{},{},{}", cells_of(fabric.switches()[link.owner], link.port), far,
                       link.rate.known() ? to_string(link.rate) : "");
}

void write_row(std::ostream& output, std::string_view kind, const std::string& ends,
               std::string text) {
    // The names in it are escaped already, and its quotes would be once more.
    std::ranges::replace(text, '"', '\'');
    output << fmt::format("{},{},{}\n", kind, ends, as_csv(text));
}

}  // namespace

Json flaws_json(const Audit& audit) {
    Json list = Json::array();
    for (const auto& [kind, link, text, peer, peer_port] : audit.cabling.flaws) {
        list.push_back({{"kind", to_string(kind)},
                        {"text", text},
                        {"link", link == no_index ? Json() : link_json(audit.fabric, link)}});
        if (peer == no_index) continue;
        list.back()["peer"] = name_json(audit.fabric.switches()[peer]);
        list.back()["peer"]["port"] = number(peer_port);
    }
    return list;
}

void print_flaws(std::span<const Flaw> flaws) {
    while (!flaws.empty()) {
        const FlawKind kind = flaws.front().kind;
        const std::size_t count = std::ranges::count(flaws, kind, &Flaw::kind);
        print_row("Cabling", "{}: {}", in_words(to_string(kind)), count);
        for (const Flaw& flaw : flaws.first(std::min(count, most_flaws_of_a_kind)))
            print_row("", "  " + flaw.text);
        if (count > most_flaws_of_a_kind) print_row("", "  ...; --csv and --json list all");
        flaws = flaws.subspan(count);
    }
}

void write_flaws_csv(std::ostream& output, const Audit& audit) {
    const Fabric& fabric = audit.fabric;
    output << "kind,switch,guid,port,peer,peer_guid,peer_port,rate,text\n";
    for (std::size_t index = 0; audit.theirs && index < audit.theirs->assessment.faults.size();
         ++index) {
        const Fault& fault = audit.theirs->assessment.faults[index];
        write_row(output, to_string(fault.kind), cells_of_both_ends(fabric, no_index),
                  fault.example);
        for (const SwitchIndex at : fault.switches)
            write_row(output, to_string(fault.kind),
                      cells_of_both_ends(fabric, fabric.link_index(at, management_port)),
                      "the fault is at " + switch_name(fabric, at));
    }
    for (const auto& [kind, link, text, peer, peer_port] : audit.cabling.flaws)
        write_row(output, to_string(kind), cells_of_both_ends(fabric, link, {peer, peer_port}),
                  text);
}

}  // namespace ibweave
