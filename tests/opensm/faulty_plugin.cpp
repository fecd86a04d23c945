// The plugin with as many of its methods spoilt as SPOIL_UNICAST and SPOIL_MULTICAST say.

#include "harness/planted_faults.hpp"
#include "plugin/adapter.hpp"

namespace {

ibweave::Methods spoilt_methods(const ibweave::Settings& settings) {
    return ibweave::testing::with_planted_faults(ibweave::standard_methods(settings),
                                                 std::stoul(std::getenv("SPOIL_UNICAST")),
                                                 std::stoul(std::getenv("SPOIL_MULTICAST")));
}

}  // namespace

extern "C" {
[[gnu::visibility("default")]] osm_event_plugin_t osm_event_plugin{
    OSM_VERSION,
    [](osm_opensm_t* opensm) { return ibweave::create_adapter(opensm, spoilt_methods); },
    ibweave::destroy_adapter, ibweave::report_event};
}
