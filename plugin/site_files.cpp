#include "plugin/site_files.hpp"

#include "formats/config/guid_list.hpp"
#include "support/errors.hpp"

#include <fmt/format.h>
#include <unistd.h>

namespace ibweave {

SiteLists read_site_lists(const osm_subn_opt_t& options, const Log& log) {
    const auto load = [&](const char* setting, const char* path) -> GuidList {
        try {
            return load_guid_list(path != nullptr ? path : "");
        } catch (const InputError& error) {
            log(Notice::GuidFileIgnored, fmt::format("{} is ignored: {}", setting, error.what()));
            return {};
        }
    };
    return {.roots = load("root_guid_file", options.root_guid_file),
            .compute_nodes = load("cn_guid_file", options.cn_guid_file),
            .io_nodes = load("io_guid_file", options.io_guid_file),
            .routed_first = load("guid_routing_order_file", options.guid_routing_order_file)};
}

void report_site_files(const osm_subn_opt_t& options, const Engine& engine, const Log& log) {
    struct Setting {
        const char* name;
        bool is_set;
        bool finds_the_top = false;
    };
    for (const Setting& setting : std::initializer_list<Setting>{
             {"root_guid_file", options.root_guid_file != nullptr, true},
             {"cn_guid_file", options.cn_guid_file != nullptr, true},
             {"ids_guid_file", options.ids_guid_file != nullptr},
             {"port_search_ordering_file", options.port_search_ordering_file != nullptr},
             {"port_prof_ignore_file", options.port_prof_ignore_file != nullptr},
             {"hop_weights_file", options.hop_weights_file != nullptr},
             {"lfts_file", options.lfts_file != nullptr},
             {"lid_matrix_dump_file", options.lid_matrix_dump_file != nullptr},
             {"torus_config",
              options.torus_conf_file != nullptr && access(options.torus_conf_file, F_OK) == 0},
             {"max_reverse_hops", options.max_reverse_hops != 0},
             {"scatter_ports", options.scatter_ports != 0},
             {"port_shifting", options.port_shifting != 0}}) {
        if (!setting.is_set) continue;
        if (setting.finds_the_top && engine.traits().follows_site_lists)
            log(Notice::Information,
                fmt::format("{} helps to find the top of the tree", setting.name));
        else
            log(Notice::SettingIgnored,
                fmt::format("{} is ignored by engine {}", setting.name, engine.name()));
    }
    for (const auto& [name, file] :
         {std::pair{"io_guid_file", options.io_guid_file},
          {"guid_routing_order_file", options.guid_routing_order_file}}) {
        if (file == nullptr) continue;
        if (engine.traits().follows_jobs)
            log(Notice::Information,
                fmt::format("the ports in {} are balanced as storage, unless they are most hosts",
                            name));
        else
            log(Notice::SettingIgnored,
                fmt::format("{} is ignored by engine {}", name, engine.name()));
    }
}

}  // namespace ibweave
