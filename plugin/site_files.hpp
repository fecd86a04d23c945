#pragma once

#include "control/followed_file.hpp"
#include "fabric/site_lists.hpp"
#include "formats/config/guid_list.hpp"
#include "plugin/opensm.hpp"
#include "support/log.hpp"
#include "unicast/engine.hpp"

namespace ibweave {

/// The files that opensm.conf names for other engines. Only follow() and refresh() wait for one.
class SiteFiles {
public:
    /// `options` must outlive it.
    explicit SiteFiles(const osm_subn_opt_t& options);

    /// Has those read now that the options name.
    void follow();

    /// The same for those that they named. Any thread may call it.
    void refresh() {
        for (GuidFile& each : files_) each.file.refresh();
    }

    /// One that cannot be read is logged and done without.
    SiteLists lists(const Log& log);

    /// Says which of the settings have an effect under `engine`, and which have none.
    void report(const Engine& engine, const Log& log) const;

private:
    struct GuidFile {
        const char* setting;
        char* const& path;
        GuidList SiteLists::*list;
        FollowedFile<GuidList> file{read_guid_list};
    };

    const osm_subn_opt_t& options_;
    std::array<GuidFile, 4> files_;
    bool has_torus_config_ = false;
};

}  // namespace ibweave
