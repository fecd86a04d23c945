#include "plugin/site_files.hpp"

#include <unistd.h>

namespace ibweave {

SiteFiles::SiteFiles(const osm_subn_opt_t& options)
    : options_(options),
      files_{{{"root_guid_file", options.root_guid_file, &SiteLists::roots},
              {"cn_guid_file", options.cn_guid_file, &SiteLists::compute_nodes},
              {"io_guid_file", options.io_guid_file, &SiteLists::io_nodes},
              {"guid_routing_order_file", options.guid_routing_order_file,
               &SiteLists::routed_first}}} {}

void SiteFiles::follow() {
    for (GuidFile& each : files_) each.file.follow(each.path != nullptr ? each.path : "");
    has_torus_config_ =
        options_.torus_conf_file != nullptr && access(options_.torus_conf_file, F_OK) == 0;
}

SiteLists SiteFiles::lists(const Log& log) {
    SiteLists lists;
    for (GuidFile& each : files_) {
        const auto [content, stamp, error] = each.file.take();
        if (!error.empty())
            log(Notice::GuidFileIgnored, fmt::format("{} is ignored: {}", each.setting, error));
        else if (content)
            lists.*each.list = *content;
    }
    return lists;
}

void SiteFiles::report(const Engine& engine, const Log& log) const {
    struct Setting {
        const char* name;
        bool is_set;
        bool finds_the_top = false;
    };
    for (const Setting& setting : std::initializer_list<Setting>{
             {"root_guid_file", options_.root_guid_file != nullptr, true},
             {"cn_guid_file", options_.cn_guid_file != nullptr, true},
             {"ids_guid_file", options_.ids_guid_file != nullptr},
             {"port_search_ordering_file", options_.port_search_ordering_file != nullptr},
             {"port_prof_ignore_file", options_.port_prof_ignore_file != nullptr},
             {"hop_weights_file", options_.hop_weights_file != nullptr},
             {"lfts_file", options_.lfts_file != nullptr},
             {"lid_matrix_dump_file", options_.lid_matrix_dump_file != nullptr},
             {"torus_config", has_torus_config_},
             {"max_reverse_hops", options_.max_reverse_hops != 0},
             {"scatter_ports", options_.scatter_ports != 0},
             {"port_shifting", options_.port_shifting != 0}}) {
        if (!setting.is_set) continue;
        if (setting.finds_the_top && engine.traits().follows_site_lists)
            log(Notice::Information,
                fmt::format("{} helps to find the top of the tree", setting.name));
        else
            log(Notice::SettingIgnored,
                fmt::format("{} is ignored by engine {}", setting.name, engine.name()));
    }
    for (const auto& [name, path, list, file] : std::span(files_).last(2)) {
        if (path == nullptr) continue;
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
