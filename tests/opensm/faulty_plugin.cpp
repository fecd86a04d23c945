// The plugin with planted faults. The variable SPOIL holds the numbers of a Spoilt, of the tree
// builders and of the group, and then the names of the engines. No stages can be planned while the
// file `stages-fail` exists.

#include <fstream>
#include <sstream>
#include "harness/planted_faults.hpp"
#include "plugin/adapter.hpp"

namespace {

osm_opensm_t* running_sm = nullptr;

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
    ibweave::Algorithms algorithms = faults.algorithms;
    algorithms.plan_stages = [](const ibweave::TableChange& change) {
        if (std::ifstream("stages-fail")) throw std::logic_error("planted");
        return ibweave::plan_lft_stages(change);
    };
    return algorithms;
}

/// The file `unhealthy` lists GUIDs and ports, which are marked as OpenSM marks those that send too
/// many traps.
void report_event(void* adapter, osm_epi_event_id_t event, void* details) {
    if (event == OSM_EVENT_ID_HEAVY_SWEEP_DONE) {
        const ibweave::ExclusiveLock lock(*running_sm);
        std::ifstream list("unhealthy");
        std::uint64_t guid = 0;
        for (unsigned port = 0; list >> guid >> port;)
            osm_node_get_physp_ptr(osm_get_node_by_guid(&running_sm->subn, cl_hton64(guid)), port)
                ->healthy = FALSE;
    }
    ibweave::report_event(adapter, event, details);
}

}  // namespace

extern "C" {
[[gnu::visibility("default")]] osm_event_plugin_t osm_event_plugin{
    OSM_VERSION,
    [](osm_opensm_t* opensm) {
        return ibweave::create_adapter(running_sm = opensm, spoilt_algorithms);
    },
    ibweave::destroy_adapter, report_event};
}
