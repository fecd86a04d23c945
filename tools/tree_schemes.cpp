#include "tree_schemes.hpp"

#include "emulator/part_names.hpp"
#include "network/range_multicast.hpp"
#include "network/spare_hardware.hpp"
#include "output.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

namespace ibweave {
namespace {

/// Takes the time off the end of `name`.
Time time_of_failure(std::string& name) {
    const std::size_t mark = name.rfind('@');
    if (mark == std::string::npos) return 0;
    const Time time = parse_count(name.substr(mark + 1), "the cycle after @", 0, never - 1);
    name.resize(mark);
    return time;
}

std::vector<Failure> named_failures(const Fabric& fabric, const LidMap& lids,
                                    const SimulateOptions& options) {
    if (options.lost_switches.size() + options.lost_cables.size() > most_failures)
        throw InputError(fmt::format("at most {} parts can fail", most_failures));
    const PartNames names(fabric, lids);
    std::vector<Failure> failures;
    for (const bool cables : {false, true}) {
        for (std::string name : cables ? options.lost_cables : options.lost_switches) {
            const Time time = time_of_failure(name);
            const Link& link =
                fabric.links()[cables ? names.find_cable(name) : names.find_switch(name)];
            failures.push_back({{link.owner, link.port}, time});
        }
    }
    return failures;
}

}  // namespace

TreeScheme::TreeScheme(std::string name, const Fabric& fabric, const LidMap& lids,
                       const SimulateOptions& options)
    : name_(std::move(name)),
      tree_(recognise_kary_tree(fabric)),
      fabric_(name_.ends_with("spare") ? with_spare_hardware(fabric, tree_) : fabric),
      failures_(named_failures(fabric, lids, options)) {
    const std::vector<EndpointIndex> cut_off =
        TreeRouting(fabric_, tree_, {}, failures_).hosts_cut_off();
    if (!cut_off.empty())
        print_warning(fmt::format("under {}, the faults cut off {} hosts, such as {}", name_,
                                  cut_off.size(), endpoint_name(fabric, cut_off.front())));
}

std::shared_ptr<const Routing> TreeScheme::routing_for(const std::vector<Group>& groups) const {
    if (name_.starts_with("hwm"))
        return range_routing(fabric_, tree_, groups, name_.ends_with("one-root"));
    return std::make_shared<TreeRouting>(fabric_, tree_, groups, failures_);
}

}  // namespace ibweave
