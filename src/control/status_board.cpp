#include "control/status_board.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <climits>

#include "fabric/identifiers.hpp"
#include "support/text.hpp"

namespace ibweave {

namespace {

constexpr std::ptrdiff_t most_messages_of_a_kind = 8;

enum class Lifetime : std::uint8_t { None, OneSweep, UntilTablesChange, UntilForgotten };

Lifetime lifetime_of(Notice notice) {
    using enum Notice;
    const auto is_among = [&](std::initializer_list<Notice> some) {
        return std::ranges::count(some, notice) > 0;
    };
    // Drains and flapping cables have lists of their own.
    if (is_among({Information, DrainNotDone, SharpTreesStay, DrainInherited, CableFlaps}))
        return Lifetime::None;
    if (is_among({RebalanceAdvised, RebalanceDeclined, FarAboveBound, MulticastRebalanceAdvised,
                  RoutesWait, FewerVls}))
        return Lifetime::UntilTablesChange;
    if (is_among({PluginIdle, UcastCacheOff, LmcTooSmall, SettingIgnored, SlsAtRisk, QosReplaced,
                  RestartNeeded, OptionIgnored, PolicyRefused, JobsRefused, WrongRail,
                  PathsNotSteered, NothingBetweenSweeps, OtherOpenSmBuild, StateNotSaved}))
        return Lifetime::UntilForgotten;
    return Lifetime::OneSweep;
}

}  // namespace

void withdraw_promises(Status& status) {
    if (status.routes()) return;
    status.drains.clear();
    status.lapsed_drains.clear();
    status.damped.clear();
    status.gone_leaves = status.gone_hosts = {};
    status.jobs.clear();
}

std::uint64_t seconds_since_1970() {
    return std::chrono::system_clock::to_time_t(std::chrono::system_clock::now());
}

StatusBoard::StatusBoard(std::string writer) {
    std::array<char, HOST_NAME_MAX + 1> host{};
    gethostname(host.data(), HOST_NAME_MAX);
    status_ = {.since = seconds_since_1970(),
               .writer = std::move(writer),
               .host = escape(host.data()),
               .process = static_cast<std::uint64_t>(getpid())};
}

void StatusBoard::note(Notice notice, const std::string& text, About about) {
    if (lifetime_of(notice) == Lifetime::None) return;
    const std::scoped_lock lock(mutex_);
    std::erase_if(entries_, [&](const Entry& entry) {
        return entry.notice == notice && (entry.text == text || entry.about == About::LastSweep);
    });
    if (std::ranges::count(entries_, notice, &Entry::notice) < most_messages_of_a_kind)
        entries_.push_back({notice, text, about});
}

void StatusBoard::forget(Notice notice) {
    const std::scoped_lock lock(mutex_);
    std::erase_if(entries_, [&](const Entry& entry) { return entry.notice == notice; });
}

void StatusBoard::end_sweep(bool have_tables_changed) {
    const std::scoped_lock lock(mutex_);
    const Lifetime longest = have_tables_changed ? Lifetime::UntilTablesChange : Lifetime::OneSweep;
    std::erase_if(entries_, [&](const Entry& entry) {
        return entry.about == About::LastSweep && lifetime_of(entry.notice) <= longest;
    });
    for (Entry& entry : entries_) entry.about = About::LastSweep;
}

void StatusBoard::update(const std::function<void(Status&)>& change) {
    const std::scoped_lock lock(mutex_);
    const Status::State earlier = status_.state;
    change(status_);
    if (status_.state != earlier) status_.since = seconds_since_1970();
    withdraw_promises(status_);
}

void StatusBoard::set_state(Status::State state) {
    update([&](Status& status) { status.state = state; });
}

Status StatusBoard::status() const {
    const std::scoped_lock lock(mutex_);
    Status shown = status_;
    for (const Entry& entry : entries_)
        (is_error(entry.notice) ? shown.errors : shown.advice)
            .push_back({number(entry.notice), entry.text});
    return shown;
}

}  // namespace ibweave
