// The plugin with planted faults. The variable SPOIL holds the numbers of a Spoilt, of the tree
// builders and of the group, and then the names of the engines.

#include <sstream>
#include "harness/planted_faults.hpp"
#include "plugin/adapter.hpp"

namespace {

ibweave::Algorithms spoilt_algorithms() {
    using ibweave::testing::PlantedFaults;
    std::istringstream words(std::getenv("SPOIL"));
    unsigned how = 0;
    unsigned tree_builders = 0;
    unsigned group = 0;
    words >> how >> tree_builders >> group;
    PlantedFaults::ByEngine spoilt;
    for (std::string name; words >> name;)
        spoilt[name] = static_cast<ibweave::testing::Spoilt>(how);
    static const PlantedFaults faults(spoilt, tree_builders, static_cast<ibweave::Lid>(group));
    return faults.algorithms;
}

}  // namespace

extern "C" {
[[gnu::visibility("default")]] osm_event_plugin_t osm_event_plugin{
    OSM_VERSION,
    [](osm_opensm_t* opensm) { return ibweave::create_adapter(opensm, spoilt_algorithms); },
    ibweave::destroy_adapter, ibweave::report_event};
}
