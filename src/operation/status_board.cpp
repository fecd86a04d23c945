#include "operation/status_board.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <climits>
#include <cstring>
#include <sstream>

#include "formats/text/line_reader.hpp"
#include "formats/text/output_directory.hpp"
#include "formats/text/scanner.hpp"
#include "support/errors.hpp"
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
    if (is_among({Information, DrainNotDone, SharpTreesStay, CableFlaps})) return Lifetime::None;
    if (is_among({RebalanceAdvised, RebalanceDeclined, FarAboveBound, MulticastRebalanceAdvised,
                  RoutesWait, FewerVls}))
        return Lifetime::UntilTablesChange;
    if (is_among({PluginIdle, UcastCacheOff, LmcTooSmall, SettingIgnored, SlsAtRisk, QosReplaced,
                  RestartNeeded, OptionIgnored, PolicyRefused, JobsRefused, WrongRail,
                  PathsNotSteered, OtherOpenSmBuild}))
        return Lifetime::UntilForgotten;
    return Lifetime::OneSweep;
}

std::filesystem::path lock_path(const std::filesystem::path& directory, const std::string& name) {
    return directory / ("." + name + ".lock");
}

/// Unlike flock(), this kind of lock can be seen without being taken.
struct flock whole_file_lock() {
    return {.l_type = F_WRLCK, .l_whence = SEEK_SET};
}

bool is_locked(const std::filesystem::path& path) {
    OpenFile file;
    if (!file.open(path, O_RDONLY) && errno != ENOENT)
        throw InputError("cannot read {}: {}", path.string(), std::strerror(errno));
    struct flock holder = whole_file_lock();
    return fcntl(file.descriptor(), F_OFD_GETLK, &holder) == 0 && holder.l_type != F_UNLCK;
}

/// Only whoever routes can say that a part is out of service.
void withdraw_promises(Status& status) {
    if (status.routes()) return;
    status.drains.clear();
    status.damped.clear();
    status.jobs.clear();
}

Status read_status_in(const std::filesystem::path& directory, const std::string& name) {
    std::error_code error;
    if (!std::filesystem::exists(directory / name, error) && !error)
        return {.state = Status::State::Unknown};
    // In this order, a writer that stops meanwhile is not taken for killed.
    const bool is_alive = is_locked(lock_path(directory, name));
    Status status = read_file(directory / name, read_status);
    if (!is_alive && status.state != Status::State::Stopped) status.state = Status::State::Killed;
    withdraw_promises(status);
    return status;
}

}  // namespace

std::string cache_file_name(std::string_view extension, std::optional<Guid> sm_port) {
    return fmt::format("ibweave{}.{}", sm_port ? "-" + to_string(*sm_port) : "", extension);
}

std::uint64_t seconds_since_1970() {
    return std::chrono::system_clock::to_time_t(std::chrono::system_clock::now());
}

StatusBoard::StatusBoard(std::filesystem::path directory, std::string writer)
    : directory_(std::move(directory)) {
    std::array<char, HOST_NAME_MAX + 1> host{};
    gethostname(host.data(), HOST_NAME_MAX);
    status_ = {.since = seconds_since_1970(),
               .writer = std::move(writer),
               .host = escape(host.data()),
               .process = static_cast<std::uint64_t>(getpid())};
}

void StatusBoard::note(Notice notice, const std::string& text) {
    if (lifetime_of(notice) == Lifetime::None) return;
    const std::scoped_lock lock(mutex_);
    std::erase_if(entries_, [&](const Entry& entry) {
        return entry.notice == notice && (entry.text == text || !entry.is_of_this_sweep);
    });
    if (std::ranges::count(entries_, notice, &Entry::notice) < most_messages_of_a_kind)
        entries_.push_back({notice, text});
}

void StatusBoard::forget(Notice notice) {
    const std::scoped_lock lock(mutex_);
    std::erase_if(entries_, [&](const Entry& entry) { return entry.notice == notice; });
}

void StatusBoard::end_sweep(bool have_tables_changed) {
    const std::scoped_lock lock(mutex_);
    const Lifetime longest = have_tables_changed ? Lifetime::UntilTablesChange : Lifetime::OneSweep;
    std::erase_if(entries_, [&](const Entry& entry) {
        return !entry.is_of_this_sweep && lifetime_of(entry.notice) <= longest;
    });
    for (Entry& entry : entries_) entry.is_of_this_sweep = false;
}

void StatusBoard::age_messages() {
    const std::scoped_lock lock(mutex_);
    for (Entry& entry : entries_) entry.is_of_this_sweep = false;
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

Status::State StatusBoard::state() const {
    const std::scoped_lock lock(mutex_);
    return status_.state;
}

void StatusBoard::publish(std::optional<Guid> sm_port) {
    const std::scoped_lock lock(mutex_);
    Status shown = status_;
    shown.sm_port = sm_port ? to_string(*sm_port) : "";
    for (const Entry& entry : entries_)
        (is_error(entry.notice) ? shown.errors : shown.advice)
            .push_back({number(entry.notice), entry.text});
    std::ostringstream text;
    write_status(text, shown);
    const std::string name = claim_file(sm_port);
    if (text.str() == published_ && std::filesystem::exists(directory_ / name)) return;
    write_file(directory_, {name, [&](std::ostream& out) { out << text.str(); }});
    published_ = text.str();
}

/// An SM that has a state file of its own has such a status too. A standby that shares its master's
/// directory has one until it takes over.
std::string StatusBoard::claim_file(std::optional<Guid> sm_port) {
    const bool has_own_state =
        std::filesystem::exists(directory_ / cache_file_name("state", sm_port));
    if ((has_own_state || !try_claim(cache_file_name("status"))) &&
        !try_claim(cache_file_name("status", sm_port)))
        throw InputError("cannot lock {}: {}",
                         lock_path(directory_, cache_file_name("status")).string(),
                         std::strerror(errno));
    return name_;
}

bool StatusBoard::try_claim(const std::string& name) {
    if (name == name_ && std::filesystem::exists(lock_path(directory_, name))) return true;
    auto file = std::make_unique<OpenFile>();
    struct flock wanted = whole_file_lock();
    if (!file->open(lock_path(directory_, name), O_CREAT | O_RDWR) ||
        fcntl(file->descriptor(), F_OFD_SETLK, &wanted) != 0)
        return false;
    std::error_code ignored;
    if (!name_.empty()) std::filesystem::remove(directory_ / name_, ignored);
    lock_ = std::move(file);
    name_ = name;
    published_.clear();
    return true;
}

Status look_up_status(const std::filesystem::path& directory, std::optional<Guid> sm_port) {
    Status first = read_status_in(directory, cache_file_name("status"));
    if (sm_port && first.sm_port != to_string(*sm_port))
        return read_status_in(directory, cache_file_name("status", sm_port));
    if (sm_port || first.state != Status::State::Standby) return first;
    for (const std::filesystem::path& file : std::filesystem::directory_iterator(directory)) {
        if (file.extension() != ".status" || !file.filename().string().starts_with("ibweave-0x"))
            continue;
        Status other = read_status_in(directory, file.filename());
        if (other.state == Status::State::InCharge) return other;
    }
    return first;
}

std::filesystem::path state_file_of(const std::filesystem::path& directory, const Status& status) {
    const std::filesystem::path own =
        directory / cache_file_name("state", Guid{as_integer(status.sm_port).value_or(0)});
    return exists(own) ? own : directory / cache_file_name("state");
}

}  // namespace ibweave
