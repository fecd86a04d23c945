// From link traps to dead cables.
//
// Idea. A trap names no port, so its switch is asked about all its cables, along the reverse of the
// route that the trap has just come by. The switch at the far end of a dead cable may be dead too,
// and asking it would then cost a timeout. So its neighbours are asked about it instead, until one
// has a link to it that is up.
//
// Invariant. A cable counts as dead only if a switch has said so.
//
// Cost. An SMP for each cable of one switch, and for each of a switch that has died.

#include "plugin/scout.hpp"

#include "fabric/cable_ends.hpp"
#include "verify/trace.hpp"

namespace ibweave {

namespace {

/// Cables that never became Active have no routes to lose.
std::vector<LinkIndex> cables_in_service(const Messenger& messenger, SwitchIndex at) {
    const Fabric& fabric = messenger.sweep().fabric();
    const CableEnds& stuck = messenger.sweep().scene().poor.stuck;
    std::vector<LinkIndex> cables;
    for (const Link& link : fabric.links_of(at)) {
        const LinkIndex index = fabric.link_index(at, link.port);
        if (link.leads_to_switch() && !messenger.dead_links().contains(index) &&
            !stuck.contains(end_at(fabric, index)))
            cables.push_back(index);
    }
    return cables;
}

std::optional<DirectedRoute> way_of_the_trap(const Messenger& messenger, SwitchIndex issuer) {
    const Sweep& sweep = messenger.sweep();
    const Route route = trace_route(sweep.fabric(), sweep.lids(), sweep.unicast().lfts, issuer,
                                    sweep.lids().block(messenger.sm()).base);
    if (route.ending != Route::Ending::Arrived) return std::nullopt;
    DirectedRoute back;
    for (auto link = route.links.rbegin() + 1; link != route.links.rend(); ++link)
        back.push_back(sweep.fabric().reverse(*link));
    return messenger.is_whole(back) ? std::optional(back) : std::nullopt;
}

/// False if a neighbour could not be asked, and no dead cable explains that.
bool try_suspect(Messenger& messenger, SwitchIndex suspect) {
    const Fabric& fabric = messenger.sweep().fabric();
    for (const LinkIndex cable : cables_in_service(messenger, suspect)) {
        const LinkIndex towards = fabric.reverse(cable);
        const auto route = messenger.route_to(fabric.links()[towards].owner);
        if (!route || std::ranges::any_of(*route, [&](LinkIndex link) {
                return fabric.links()[link].peer_switch == suspect;
            }))
            continue;
        if (!messenger.ask_about({&towards, 1}, route)) return !messenger.is_whole(*route);
        if (!messenger.dead_links().contains(cable)) break;
    }
    messenger.acquit(suspect);
    return true;
}

bool try_suspects(Messenger& messenger) {
    while (!messenger.suspects().empty()) {
        if (!try_suspect(messenger, *messenger.suspects().begin())) return false;
    }
    return true;
}

bool has_a_dead_cable(const Messenger& messenger, SwitchIndex at) {
    const Fabric& fabric = messenger.sweep().fabric();
    const auto next = messenger.dead_links().lower_bound(fabric.link_index(at, management_port));
    return next != messenger.dead_links().end() && fabric.links()[*next].owner == at;
}

bool ask_issuer(Messenger& messenger, SwitchIndex issuer) {
    std::optional<DirectedRoute> route = way_of_the_trap(messenger, issuer);
    if (!route) route = messenger.route_to(issuer);
    for (; route; route = messenger.route_to(issuer)) {
        if (messenger.ask_about(cables_in_service(messenger, issuer), route)) break;
        if (messenger.is_whole(*route) || !try_suspects(messenger)) return false;
    }
    return try_suspects(messenger);
}

}  // namespace

Findings scout(Messenger& messenger, const std::set<Lid>& issuers) {
    const Sweep& sweep = messenger.sweep();
    Findings findings;
    bool has_answers = try_suspects(messenger);
    for (const Lid lid : issuers) {
        const EndpointIndex port = sweep.lids().owner(lid);
        if (port == no_index || !has_answers) continue;
        const SwitchIndex issuer = sweep.fabric().endpoints()[port].attached_switch;
        if (has_a_dead_cable(messenger, issuer))
            findings.put_off.insert(lid);
        else
            has_answers = ask_issuer(messenger, issuer);
    }
    if (!has_answers) findings.failure = messenger.failure();
    return findings;
}

}  // namespace ibweave
