#include "plugin/adapter.hpp"

/// The symbol that OpenSM looks for.
extern "C" {
[[gnu::visibility("default")]] osm_event_plugin_t osm_event_plugin{
    OSM_VERSION, [](osm_opensm_t* opensm) { return ibweave::create_adapter(opensm); },
    ibweave::destroy_adapter, ibweave::report_event};
}
