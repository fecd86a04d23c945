// The plugin with the engines in SPOIL_ENGINES spoilt, and the first SPOIL_TREE_BUILDERS.

#include <sstream>
#include "harness/planted_faults.hpp"
#include "plugin/adapter.hpp"

namespace {

ibweave::Algorithms spoilt_algorithms() {
    using ibweave::testing::PlantedFaults;
    PlantedFaults::ByEngine spoilt;
    std::istringstream names(std::getenv("SPOIL_ENGINES"));
    for (std::string name; names >> name;) spoilt[name] = ibweave::testing::Spoilt::Lfts;
    static const PlantedFaults faults(spoilt, std::stoul(std::getenv("SPOIL_TREE_BUILDERS")));
    return faults.algorithms;
}

}  // namespace

extern "C" {
[[gnu::visibility("default")]] osm_event_plugin_t osm_event_plugin{
    OSM_VERSION,
    [](osm_opensm_t* opensm) { return ibweave::create_adapter(opensm, spoilt_algorithms); },
    ibweave::destroy_adapter, ibweave::report_event};
}
