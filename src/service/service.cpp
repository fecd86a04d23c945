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

/// For want of its own word, a switch holds what it was last given. The proof does not rely on
/// that.
void add_deaf_switches(const std::set<SwitchIndex>& deaf, const Fabric& fabric, const Epoch& epoch,
                       ReadTables& read) {
    for (const SwitchIndex at : deaf)
        read.sick.push_back({.at = at, .takes_mfts = true, .is_lft_known = false});
    if (deaf.empty() || !epoch.state()) return;
    const Lfts given = SnapshotView(epoch.state()->in_switches(), fabric).lfts();
    for (Lid lid{1}; lid <= read.lfts.highest_lid(); lid = lid + 1) {
        for (const SwitchIndex at : deaf) read.lfts.column(lid)[at] = given.entry(at, lid);
    }
}

ReadTables read_tables(const SubnetScan& scan, const Fabric& fabric, const Epoch& epoch) {
    auto [lfts, deaf] = scan.try_read_unicast(fabric, scan.highest_routed_lid());
    ReadTables read{
        .lfts = std::move(lfts), .mfts = scan.read_multicast(fabric), .are_trees_fixed = true};
    add_deaf_switches(deaf, fabric, epoch, read);
    for (Lid lid = no_lid; lid <= read.lfts.highest_lid(); lid = lid + 1) {
        for (SwitchIndex at = 0; at < fabric.switch_count(); ++at) {
            Port& port = read.lfts.column(lid)[at];
            if (lid == no_lid || number(port) >= fabric.links_of(at).size()) port = no_port;
        }
    }
    for (const Link& link : fabric.links()) read.active_links.push_back(link.leads_to_switch());
    return read;
}

/// The SM clears the entries of a port that has gone. Others for a LID that nobody owns it has
/// never written, and no file can make it. No path leads to such a LID, so they are left alone.
void forget_stray_entries(Lfts& read, const LidMap& lids, const LidMap& earlier) {
    for (Lid lid{1}; lid <= read.highest_lid(); lid = lid + 1) {
        if (lids.owner(lid) == no_index && earlier.owner(lid) == no_index)
            std::ranges::fill(read.column(lid), no_port);
    }
}

/// Whether a switch has an entry that is not the SM's. One that has just come it writes whole.
bool has_foreign_entries(const Sweep& sweep, const Lfts& read, const UnicastState& loaded) {
    const SnapshotView view(loaded.in_switches(), sweep.fabric());
    const Lfts sms_copy = view.lfts().up_to(read.highest_lid());
    bool found = false;
    for (Lid lid{1}; lid <= read.highest_lid(); lid = lid + 1) {
        if (sweep.lids().owner(lid) == no_index) continue;
        for_each_difference(read.column(lid), sms_copy.column(lid),
                            [&](SwitchIndex at) { found |= view.row_of(at) != no_index; });
    }
    return found;
}

bool are_alike(const Fabric& one, const Fabric& other) {
    const auto lids = [](const Endpoint& port) { return std::pair(port.lid, port.lmc); };
    return differences(one, other).empty() &&
           std::ranges::equal(one.endpoints(), other.endpoints(), {}, lids, lids);
}

/// Nothing if the LFTs are sound beside those trees. No route is promised to a sick switch.
std::optional<std::string> find_fault(const Sweep& sweep, const Lfts& lfts, const Mfts& trees) {
    for (const Fault& fault :
         check_tables(sweep.fabric(), {sweep.lids(), lfts}, trees, sweep.scene().request.workers)) {
        const bool is_excused = fault.kind == FaultKind::MissingLid ||
                                (sweep.scene().read && fault.kind != FaultKind::CreditLoop);
        if (!is_excused)
            return fmt::format("a fault, {}: {}", to_string(fault.kind), fault.example);
    }
    return std::nullopt;
}

}  // namespace

Service::Service(ServiceOptions options, const Log& log, Pause pause)
    : options_(std::move(options)),
      pause_(std::move(pause)),
      supervisor_(options_.cache_directory, "service", log) {
    options_.routing.settings.replace_unsuited_engine = true;

    supervisor_.board().update([&](Status& status) {
        show_options(options_.routing, status);
        status.options["lfts-file"] = escape(options_.sm.lfts_file.string());
    });
    supervisor_.take_charge(supervisor_.load_state(std::nullopt));
    supervisor_.cache().require_published();
}

void Service::run() {
    WatchedFile sweeps(options_.watched_file);
    do {
        const bool has_swept = sweeps.poll();
        const bool is_due =
            supervisor_.has_a_file_changed() || supervisor_.has_a_hold_ended() || has_swept;
        if (is_due || Clock::now() >= next_scan_) look(is_due);
    } while (pause_(time_between_polls));
    supervisor_.give_up(Status::State::Stopped);
}

void Service::look(bool is_due) {
    is_due = !std::exchange(is_settled_, false) || is_due || Clock::now() >= next_reading_;
    Clock::duration wait = options_.interval;
    try {
        const SubnetScan scan(options_.access);
        std::optional<Fabric> fabric = scan_fabric(scan);
        if (!fabric) {
            wait = time_for_the_sm;
        } else if (is_due || !loaded_lids_ ||
                   !are_alike(*supervisor_.controller().last_survey()->fabric, *fabric)) {
            if (!route(scan, std::move(*fabric))) wait = time_for_the_sm;
        } else {
            is_settled_ = true;
        }
    } catch (const std::exception& error) {
        give_up(Status::State::Refusing, Notice::RefusedToRoute,
                fmt::format("refused to route: {}", error.what()));
    }
    next_scan_ = Clock::now() + wait;
}

/// Only its Active links. Nothing if others have just come up, which the SM is about to activate.
std::optional<Fabric> Service::scan_fabric(const SubnetScan& scan) {
    // The SM takes the links to a silent node out of Active. Until then, packets may pass it.
    if (const auto silent = scan.unanswered_ports(SubnetScan::Links::Active); !silent.empty())
        throw RoutingError("the scan is not whole: {} ports give no answer, such as {}",
                           silent.size(), silent.front());
    const Guid master = scan.find_master_sm().value_or(Guid{});
    if (std::exchange(sm_port_, master) != master) loaded_lids_.reset();
    if (master == Guid{}) throw RoutingError("no SM answers as the master");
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
    const LiveOptions& options = options_.routing;
    supervisor_.follow_files(options);
    const Survey& survey =
        supervisor_.controller().survey(std::move(fabric), Workers(options.settings.threads));
    Observation observation{survey, find_owners(*survey.fabric),
                            read_tables(scan, *survey.fabric, supervisor_.controller().epoch())};
    if (loaded_lids_)
        forget_stray_entries(observation.tables->lfts, observation.lids, *loaded_lids_);
    next_reading_ = Clock::now() + time_between_readings;
    const Lfts& read = observation.tables->lfts;
    const Mfts& trees = *observation.tables->mfts;

    name_the_sick(scan, observation);
    Proposal proposal = supervisor_.propose(observation, {}, options);
    const auto fault = find_fault(*proposal.sweep, proposal.sweep->unicast().lfts, trees);
    // An SM that is rewriting its trees shows a mix of the old and the new.
    if (fault && pause_(time_for_the_sm) && scan.read_multicast(*survey.fabric) != trees)
        return false;
    if (fault && !find_fault(*proposal.sweep, read, trees))
        throw RoutingError("the LFTs are sound now, but with the SM's trees the next would have {}",
                           *fault);

    FileEngineWriter writer(options_.sm, sm_port_, scan, *proposal.sweep, read, options.stage_pause,
                            pause_);
    prepare_sm(writer, *proposal.sweep, read);
    Rollout& rollout = supervisor_.commit(std::move(proposal));
    try {
        rollout.advance(writer, NewLinks::Active);
    } catch (const Error& error) {
        give_up(Status::State::Unfinished, Notice::StagesUnfinished,
                fmt::format("the change stops at a proven stage: {}", error.what()));
        return true;
    }
    loaded_lids_ = observation.lids;
    if (fault) log_(Notice::ForeignTreesUnsound, "with the SM's trees, the tables have " + *fault);
    supervisor_.confirm(rollout, fault ? Status::State::Unsound : Status::State::InCharge, &trees);
    // Only a reading shows that a switch answers again.
    is_settled_ = observation.tables->sick.empty();
    return true;
}

void Service::name_the_sick(const SubnetScan& scan, const Observation& observation) const {
    for (const SickSwitch& sick : observation.tables.value().sick)
        log_(Notice::SwitchSick,
             fmt::format("switch {} does not give its LFT, so routes go round it",
                         switch_name(*observation.survey.fabric, sick.at)));
    if (const std::vector<std::string> ports = scan.unanswered_ports(); !ports.empty())
        log_(Notice::SwitchSick,
             fmt::format(
                 "no answer through {} links that are up, so routes go round them; one is {}",
                 ports.size(), ports.front()));
}

void Service::prepare_sm(FileEngineWriter& writer, const Sweep& sweep, const Lfts& read) {
    if (std::exchange(loaded_lids_, std::nullopt) &&
        !has_foreign_entries(sweep, read, *supervisor_.controller().epoch().state()))
        return;
    if (const auto obstacle = options_.sm.find_obstacle(sm_port_))
        log_(Notice::SmCachesRoutes, *obstacle);
    writer.restate();
}

void Service::give_up(Status::State state, Notice notice, const std::string& text) {
    log_(notice, text);
    supervisor_.give_up(state);
}

}  // namespace ibweave
