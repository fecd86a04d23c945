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

enum class Demand : std::uint8_t { AllRoutes, NoCreditLoop };

/// Nothing if the LFTs meet the demand beside those trees.
std::optional<std::string> find_fault(const Sweep& sweep, const Lfts& lfts, const Mfts& trees,
                                      Demand demand) {
    for (const Fault& fault :
         check_tables(sweep.fabric(), {sweep.lids(), lfts}, trees, sweep.scene().request.workers)) {
        const bool is_excused =
            fault.kind == FaultKind::MissingLid ||
            (demand == Demand::NoCreditLoop && fault.kind != FaultKind::CreditLoop);
        if (!is_excused)
            return fmt::format("a fault, {}: {}", to_string(fault.kind), fault.example);
    }
    return std::nullopt;
}

CableEnds ends_without_peer(std::span<const Switch> switches) {
    CableEnds ends;
    for (const Switch& node : switches) {
        for (const Port port : node.ports_without_peer) ends.emplace(node.guid, port);
    }
    return ends;
}

/// Each by its own port.
CableEnds unread_switches(const Fabric& fabric, const ReadTables& read) {
    CableEnds switches;
    for (const SickSwitch& sick : read.sick) {
        if (!sick.is_lft_known || !sick.is_mft_known)
            switches.emplace(fabric.switches()[sick.at].guid, management_port);
    }
    return switches;
}

/// Without a port of that LMC the SM's tables may end at LID 63, and the offsets of absent ports in
/// the file go up to 127. OpenSM would write past the end.
void require_a_safe_lmc(const Fabric& fabric, Guid sm_port) {
    const auto exceeds_a_block = [](const Endpoint& port) {
        return 1U << port.lmc > lft_block_size;
    };
    const auto own = fabric.find_endpoint(sm_port);
    if (own && !exceeds_a_block(fabric.endpoints()[*own]) &&
        std::ranges::any_of(fabric.endpoints(), exceeds_a_block))
        throw RoutingError(
            "with lmc 7, an SM on a switch can crash on any lfts_file while the hosts are off; set "
            "lmc 6, or run the SM on a host");
}

const char* ailment_of(const SickSwitch& sick, bool is_silent) {
    if (is_silent) return "does not answer, though its links are Active";
    if (!sick.is_lft_known) return "does not give its LFT";
    return sick.takes_lfts ? "does not give its MFT" : "does not take its LFT";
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
            supervisor_.has_a_new_intent() || supervisor_.has_a_hold_ended() || has_swept;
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
        } else if (is_due || !loaded_lids_ || !silent_.switches.empty() ||
                   !silent_.cables.empty() ||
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

/// Only its Active links, and what was last seen behind those that give no answer. Nothing if
/// others have just come up, which the SM is about to activate.
std::optional<Fabric> Service::scan_fabric(const SubnetScan& scan) {
    const Guid master = scan.find_master_sm().value_or(Guid{});
    if (std::exchange(sm_port_, master) != master) loaded_lids_.reset();
    if (master == Guid{}) throw RoutingError("no SM answers as the master");
    if (inactive_links_.calls_for_another_scan(scan.inactive_ends())) return std::nullopt;
    Inventory inventory = scan.inventory(SubnetScan::Links::Active);
    if (unanswered_links_.calls_for_another_scan(ends_without_peer(inventory.switches)))
        return std::nullopt;
    const std::optional<Survey>& last = supervisor_.controller().last_survey();
    silent_ = last ? add_silent_parts(inventory, *last->fabric) : SilentParts{};
    for (const std::string& warning : apply_site_lists(options_.site_lists, inventory))
        log_(Notice::GuidFileMatchesNothing, warning);
    std::vector<Inventory> pieces = split_into_subnets(std::move(inventory));
    if (pieces.empty()) throw RoutingError("no switch has an Active link; is an SM running?");
    return Fabric(std::move(pieces.front()));
}

Observation Service::observe(const SubnetScan& scan, Fabric fabric) {
    Controller& controller = supervisor_.controller();
    const Survey& survey =
        controller.survey(std::move(fabric), Workers(options_.routing.settings.threads));
    ReadTables read = read_tables(scan, *survey.fabric, controller.epoch(), silent_.switches,
                                  ignoring_.entries());
    LidMap lids = find_owners(*survey.fabric);
    if (loaded_lids_) forget_stray_entries(read.lfts, lids, *loaded_lids_);
    next_reading_ = Clock::now() + time_between_readings;
    return {survey, std::move(lids), std::move(read), {.unreliable = silent_.cables}};
}

bool Service::route(const SubnetScan& scan, Fabric found) {
    const LiveOptions& options = options_.routing;
    require_a_safe_lmc(found, sm_port_);
    // That the file is read proves little, as any process may be the reader.
    options_.sm.require_no_obstacle(sm_port_);
    supervisor_.follow_files(options);
    const Observation observation = observe(scan, std::move(found));
    const Fabric& fabric = *observation.survey.fabric;
    const ReadTables& tables = observation.tables.value();
    const Lfts& read = tables.lfts;
    const Mfts& trees = tables.mfts.value();
    if (unread_tables_.calls_for_another_scan(unread_switches(fabric, tables))) return false;

    name_the_sick(scan, observation);
    Proposal proposal = supervisor_.propose(observation, {}, options);
    // No route is promised to a sick switch.
    const auto fault = find_fault(*proposal.sweep, proposal.sweep->unicast().lfts, trees,
                                  tables.sick.empty() ? Demand::AllRoutes : Demand::NoCreditLoop);
    // An SM that is rewriting its trees shows a mix of the old and the new.
    if (fault && pause_(time_for_the_sm) && read_trees(scan, fabric).first != trees) return false;
    if (fault && !find_fault(*proposal.sweep, read, trees, Demand::AllRoutes))
        throw RoutingError("the LFTs are sound now, but with the SM's trees the next would have {}",
                           *fault);

    FileEngineWriter writer(options_.sm, sm_port_, scan, *proposal.sweep, read,
                            options.stage_pause.value_or(shortest_stage_pause), pause_);
    prepare_sm(writer, *proposal.sweep, read);
    Rollout& rollout = supervisor_.commit(std::move(proposal));
    // Switches that have just been found sick are routed round at once.
    if (!roll_out(rollout, writer)) return writer.ignored().empty() || ignoring_.entries().empty();
    loaded_lids_ = observation.lids;
    if (fault) log_(Notice::ForeignTreesUnsound, "with the SM's trees, the tables have " + *fault);
    const Mfts widest = widest_trees(fabric, tables);
    supervisor_.confirm(rollout, fault ? Status::State::Unsound : Status::State::InCharge, &widest);
    // Only a reading shows that a part answers again.
    is_settled_ = tables.sick.empty() && silent_.cables.empty() &&
                  ends_without_peer(fabric.switches()).empty();
    return !ignoring_.follow_up(writer, fabric, tables);
}

bool Service::roll_out(Rollout& rollout, FileEngineWriter& writer) {
    std::string cause;
    try {
        if (rollout.advance(writer, NewLinks::Active)) return true;
        ignoring_.add(writer.ignored(), rollout.sweep().fabric());
        cause = fmt::format("{} switches have ignored the next", writer.ignored().size());
    } catch (const Error& error) {
        cause = error.what();
    }
    give_up(Status::State::Unfinished, Notice::StagesUnfinished,
            "the change stops at a proven stage: " + cause);
    return false;
}

void Service::name_the_sick(const SubnetScan& scan, const Observation& observation) const {
    const Fabric& fabric = *observation.survey.fabric;
    for (const SickSwitch& sick : observation.tables.value().sick) {
        const bool is_silent = silent_.switches.contains(fabric.switches()[sick.at].guid);
        log_(Notice::SwitchSick,
             fmt::format("switch {} {}, so routes go round it", switch_name(fabric, sick.at),
                         ailment_of(sick, is_silent)));
    }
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
    writer.restate();
}

void Service::give_up(Status::State state, Notice notice, const std::string& text) {
    log_(notice, text);
    supervisor_.give_up(state);
}

}  // namespace ibweave
