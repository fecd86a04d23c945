#include "service/service.hpp"

#include <fmt/format.h>

#include "fabric/differences.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace ibweave {

namespace {

constexpr std::chrono::milliseconds time_between_polls{100};
constexpr std::chrono::milliseconds time_for_the_sm{500};

/// The LFTs are read at least this often, in case that something else has written them.
constexpr std::chrono::minutes time_between_readings{5};

Settings for_another_sm(Settings settings) {
    settings.replace_unsuited_engine = true;
    return settings;
}

HeldTables read_tables(const SubnetScan& scan, const Fabric& fabric) {
    HeldTables held{.lfts = scan.read_unicast(fabric, scan.highest_routed_lid()),
                    .mfts = scan.read_multicast(fabric),
                    .are_trees_fixed = true};
    for (Lid lid = no_lid; lid <= held.lfts.highest_lid(); lid = lid + 1) {
        for (SwitchIndex at = 0; at < fabric.switch_count(); ++at) {
            Port& port = held.lfts.column(lid)[at];
            if (lid == no_lid || number(port) >= fabric.links_of(at).size()) port = no_port;
        }
    }
    for (const Link& link : fabric.links()) held.active_links.push_back(link.leads_to_switch());
    return held;
}

bool has_same_lids(const Fabric& one, const Fabric& other) {
    const auto lids = [](const Endpoint& port) { return std::pair(port.lid, port.lmc); };
    return std::ranges::equal(one.endpoints(), other.endpoints(), {}, lids, lids);
}

}  // namespace

Service::Service(ServiceOptions options, const Log& log, Pause pause)
    : options_(std::move(options)),
      pause_(std::move(pause)),
      board_(options_.cache_directory, "service"),
      log_([this, log](Notice notice, const std::string& text) {
          log(notice, text);
          board_.note(notice, text);
      }),
      subnet_(for_another_sm(options_.routing.settings), log_),
      state_(options_.cache_directory, subnet_, log_),
      supervisor_(subnet_, options_.routing, state_, board_, log_) {
    state_.load(std::nullopt);
    board_.update([&](Status& status) {
        show_options(options_.routing, status);
        status.options["lfts-file"] = escape(options_.sm.lfts_file.string());
    });
    board_.publish(std::nullopt);
}

void Service::run() {
    sweeps_.mark_as_read(options_.watched_file);
    do {
        const bool has_swept = sweeps_.poll();
        const bool is_due =
            supervisor_.has_a_file_changed() || supervisor_.has_a_hold_ended() || has_swept;
        if (is_due || Clock::now() >= next_scan_) look(is_due);
    } while (pause_(time_between_polls));
    board_.set_state(Status::State::Stopped);
    publish();
}

void Service::look(bool is_due) {
    is_due = !std::exchange(is_settled_, false) || is_due || Clock::now() >= next_reading_;
    Clock::duration wait = options_.interval;
    try {
        const SubnetScan scan(options_.access);
        std::optional<Fabric> fabric = scan_fabric(scan);
        if (!fabric) {
            wait = time_for_the_sm;
        } else if (is_due || !differences(subnet_.fabric(), *fabric).empty() ||
                   !has_same_lids(subnet_.fabric(), *fabric)) {
            if (!route(scan, std::move(*fabric))) wait = time_for_the_sm;
        } else {
            is_settled_ = true;
        }
    } catch (const std::exception& error) {
        give_up(Status::State::Refusing, Notice::RefusedToRoute,
                fmt::format("refused to route: {}", error.what()));
    }
    next_scan_ = Clock::now() + wait;
    publish();
}

/// Only its Active links. Nothing if others have just come up, which the SM is about to activate.
std::optional<Fabric> Service::scan_fabric(const SubnetScan& scan) {
    if (const std::vector<std::string> silent = scan.unanswered_ports(); !silent.empty())
        throw RoutingError("the scan is not whole: {} ports give no answer, such as {}",
                           silent.size(), silent.front());
    if (!scan.finds_a_master_sm()) throw RoutingError("no SM answers as the master");
    const CableEnds earlier = std::exchange(inactive_ends_, scan.inactive_ends());
    if (!std::ranges::includes(earlier, inactive_ends_)) return std::nullopt;
    Inventory inventory = scan.inventory(SubnetScan::Links::Active);
    for (const std::string& warning : apply_site_lists(options_.site_lists, inventory))
        log_(Notice::GuidFileMatchesNothing, warning);
    std::vector<Inventory> pieces = split_into_subnets(std::move(inventory));
    if (pieces.empty()) throw RoutingError("no switch has an Active link; is an SM running?");
    return Fabric(std::move(pieces.front()));
}

bool Service::route(const SubnetScan& scan, Fabric fabric) {
    const std::optional held = read_tables(scan, fabric);
    next_reading_ = Clock::now() + time_between_readings;
    LidMap lids = find_owners(fabric);
    supervisor_.route(std::move(fabric), std::move(lids), held, {}, {});
    std::string fault;
    const bool is_sound = is_sound_with(subnet_.unicast().lfts, *held->mfts, &fault);
    // An SM that is rewriting its trees shows a mix of the old and the new.
    if (!is_sound && pause_(time_for_the_sm) &&
        scan.read_multicast(subnet_.fabric()) != *held->mfts)
        return false;
    if (!is_sound && is_sound_with(held->lfts, *held->mfts))
        throw RoutingError("the LFTs are sound now, but with the SM's trees the next would have {}",
                           fault);

    const std::vector<StageFigures> stages = figures_of(subnet_.stages());
    if (!stages.empty()) log_(Notice::Information, describe_rewrites(*subnet_.transition()));
    try {
        FileEngineWriter{options_.sm, scan, subnet_, options_.routing.stage_pause, pause_}
            .write_stages(held->lfts);
    } catch (const Error& error) {
        give_up(Status::State::Unfinished, Notice::StagesUnfinished,
                fmt::format("the change stops at a proven stage: {}", error.what()));
        return true;
    }
    if (!stages.empty()) log_(Notice::Information, "written in " + describe_stages(stages));
    if (!is_sound)
        log_(Notice::ForeignTreesUnsound, "with the SM's trees, the tables have " + fault);
    state_.save();
    supervisor_.confirm(is_sound ? Status::State::InCharge : Status::State::Unsound, *held->mfts);
    supervisor_.advise();
    return is_settled_ = true;
}

bool Service::is_sound_with(const Lfts& lfts, const Mfts& trees, std::string* fault) const {
    Faults faults =
        check_tables(subnet_.fabric(), {subnet_.lids(), lfts}, trees, subnet_.request().workers);
    std::erase_if(faults, [](const Fault& some) { return some.kind == FaultKind::MissingLid; });
    if (fault != nullptr && !faults.empty())
        *fault =
            fmt::format("a fault, {}: {}", to_string(faults.front().kind), faults.front().example);
    return faults.empty();
}

void Service::give_up(Status::State state, Notice notice, const std::string& text) {
    log_(notice, text);
    supervisor_.give_up(state);
}

void Service::publish() {
    try {
        board_.publish(std::nullopt);
    } catch (const InputError& error) {
        log_(Notice::StatusNotSaved, fmt::format("the status is not saved: {}", error.what()));
    }
}

}  // namespace ibweave
