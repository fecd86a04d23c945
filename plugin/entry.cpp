#include <cstdio>

#include "plugin/adapter.hpp"
#include "plugin/layout_guard.hpp"

/// The symbol that OpenSM looks for.
extern "C" {
[[gnu::visibility("default")]] osm_event_plugin_t osm_event_plugin{
    OSM_VERSION, [](osm_opensm_t* opensm) { return ibweave::create_adapter(opensm); },
    ibweave::destroy_adapter, ibweave::report_event};
}

namespace {

/// `ibweave preflight` preloads the library into `opensm --version`, and looks for this line.
[[gnu::constructor]] void answer_preflight() {
    if (std::getenv("IBWEAVE_PREFLIGHT") == nullptr) return;
    std::printf("ibweave fits %s\n",
                ibweave::main_structure_has_our_size() ? OSM_VERSION : "another build of OpenSM");
}

}  // namespace
