#include "plugin/observer.hpp"

#include "fabric/link_slowness.hpp"
#include "plugin/lft_blocks.hpp"
#include "plugin/mft_blocks.hpp"

namespace ibweave {

void Observer::read_switches(bool is_new_master) {
    if (is_new_master || has_unread_switches(opensm_)) is_epoch_confirmed = false;
    is_all_read = true;
    if (is_epoch_confirmed) return;
    is_all_read =
        fetch_lfts(opensm_, is_new_master ? LftBlocks::All : LftBlocks::Unconfirmed, log_);
    if (opensm_.subn.opt.disable_multicast == 0) fetch_mfts(opensm_);
}

bool Observer::note_stuck_links() {
    const CableEnds avoided = std::exchange(stuck_, read_inactive_ends(opensm_.subn));
    if (!stuck_.empty())
        log_(
            Notice::LinksStuck,
            fmt::format(
                "{} cables between switches did not become Active, and get no routes until they do",
                stuck_.size() / 2));
    return avoided == stuck_;
}

Observer::Seen Observer::observe(Controller& controller, const SiteLists& site,
                                 const Workers& workers) {
    osm_subn_t& subnet = opensm_.subn;

    std::optional<LiveFabric> live = read_live_fabric(subnet, site, workers, log_);
    if (!live) throw RoutingError("no switch has answered");
    if (const auto warning = unknown_rates_warning(live->fabric))
        log_(Notice::UnknownRates, *warning);
    const Survey& survey = controller.survey(std::move(live->fabric), workers);
    const Fabric& fabric = *survey.fabric;
    Seen seen{{survey, read_live_lids(subnet, fabric), {}, {std::move(live->unhealthy)}}};
    seen.has_inactive_links = !live->inactive.empty();

    // Without tables, the cables that carry data are taken to be those that the epoch knows.
    if (!is_epoch_confirmed || seen.has_inactive_links)
        seen.observation.tables = {copy_of_lfts(subnet, fabric, workers),
                                   read_active_links(subnet, fabric), copy_of_mfts(subnet, fabric)};
    if (!seen.has_inactive_links) stuck_.clear();
    for (const CableEnd& end : live->inactive) {
        if (stuck_.contains(end))
            seen.observation.poor.stuck.insert(end);
        else if (is_epoch_confirmed)
            seen.bounced.insert(end);
    }
    return seen;
}

}  // namespace ibweave
