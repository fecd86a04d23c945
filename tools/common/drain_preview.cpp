#include "tools/common/drain_preview.hpp"

#include "control/cache_files.hpp"
#include "drain/drain_request.hpp"
#include "drain/uplinks.hpp"
#include "drain/usable_fabric.hpp"
#include "formats/state/state_file.hpp"
#include "formats/text/line_reader.hpp"
#include "formats/text/scanner.hpp"
#include "formats/topology/topology_file.hpp"

namespace ibweave {

DrainPreview::DrainPreview(std::filesystem::path state_file)
    : state_file_(std::move(state_file)),
      fabric_(read_file(fabric_file_of(state_file_), read_topology)),
      lids_(find_owners(fabric_)),
      names_(fabric_, lids_) {}

std::vector<Drain> DrainPreview::refusals(const std::vector<std::string>& asked,
                                          const std::vector<std::string>& parts,
                                          Leave leave) const {
    std::vector<std::string> all = asked;
    all.insert(all.end(), parts.begin(), parts.end());
    DrainRequest request(fabric_, lids_, all, nullptr);
    request.decide({});
    std::vector<Drain> drains(request.drains().begin() + std::ssize(asked), request.drains().end());
    for (Drain& drain : drains) {
        if (drain.state == Drain::State::Absent && std::ranges::count(asked, drain.name) == 0)
            drain.cause = objection_to_absent(drain.name, leave);
    }
    std::string shared = "another of the parts is";
    if (std::ranges::all_of(drains, [](const Drain& drain) { return drain.cause.empty(); }))
        shared = leave.for_few_uplinks ? "" : objection_to_uplinks(asked, all);
    if (shared.empty()) return {};
    for (Drain& drain : drains) {
        drain.state = Drain::State::Refused;
        if (drain.cause.empty()) drain.cause = shared;
    }
    return drains;
}

/// Only a GUID, or the port of a switch that is there, is unlikely to be a slip.
std::string DrainPreview::objection_to_absent(const std::string& name, Leave leave) const {
    const std::string owner = name.substr(0, name.rfind(':'));
    if (names_.find(owner).link == no_index && !(owner.starts_with("0x") && as_integer(owner)))
        return "nothing in the fabric has that name";
    return leave.for_parts_to_come ? ""
                                   : "it is not in the fabric; --force drains it when it comes";
}

std::string DrainPreview::objection_to_uplinks(std::span<const std::string> before,
                                               std::span<const std::string> after) const {
    const StoredState stored = read_file(state_file_, read_state);
    const SnapshotView in_service(stored.state.installed, fabric_);
    const Topology topology(fabric_, Workers(1));
    const auto count_without = [&](std::span<const std::string> drains) {
        const UsableFabric usable(fabric_, lids_,
                                  DrainRequest(fabric_, lids_, drains, nullptr).decide({}));
        return count_uplinks(topology, stored.sm.value_or(SmRecord{}).roster, [&](LinkIndex cable) {
            return in_service.known_links()[cable] && usable.has_cable(cable);
        });
    };
    const std::vector<UplinkCount> now = count_without(before);
    const std::vector<UplinkCount> then = count_without(after);
    std::vector<UplinkCount> too_few;
    for (std::size_t index = 0; index < now.size(); ++index) {
        if (then[index].are_too_few() && then[index].usable < now[index].usable)
            too_few.push_back(then[index]);
    }
    if (too_few.empty()) return {};
    return "it would leave " + describe_too_few(fabric_, too_few) + "; --force allows that";
}

}  // namespace ibweave
