// Preloaded into opensm, this appends each write of an LFT or MFT block and each answer to the file
// `wire`. With SIGNAL_AT="N SIGNAL" it sends opensm that signal before the Nth write. With
// RECORD_ALL set it appends every packet instead, to the file of that name.
//
// ibsim keeps no M_Key, so with SHOWN_M_KEY set each PortInfo shows that one. The switch whose
// GUID is in WITHOUT_MFT shows a MulticastFDBCap of 0.
//
// It also makes switches sick, as the file WIRE_CONTROL says. A request that must have no effect
// goes to ibsim as a harmless Get, whose answer wakes opensm's receiver and is then replaced.

#include <infiniband/umad.h>

#include <csignal>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <optional>
#include <thread>

#include "interposed.hpp"
#include "wire_record.hpp"
#include "wire_sickness.hpp"

namespace {

using ibweave::testing::SickWire;
using ibweave::testing::WireRecord;
using Clock = std::chrono::steady_clock;
using Effect = SickWire::Effect;

struct Request {
    umad_smp smp{};
    SickWire::Fate fate;

    bool is_withheld() const {
        return fate.effect != Effect::None && fate.effect != Effect::LosesAnswers;
    }
};

/// A copy of a buffer of libibumad's that holds an SMP.
struct Packet {
    /// The SA's answers can be shorter.
    explicit Packet(const void* umad, std::size_t length = sizeof(umad_smp)) {
        std::memcpy(bytes.data(), umad, umad_size() + std::min(length, sizeof(umad_smp)));
    }
    static std::size_t size() { return umad_size() + sizeof(umad_smp); }

    alignas(ib_user_mad) std::array<char, sizeof(ib_user_mad) + sizeof(umad_smp)> bytes{};
};

struct Timeout {
    int agent;
    Packet packet;
};

struct State {
    State() {
        const char* control = std::getenv("WIRE_CONTROL");
        const char* node = std::getenv("SIM_HOST");  // "S-GUID" or "H-GUID"
        if (control != nullptr && node != nullptr)
            wire.emplace(control, std::strtoull(node + 2, nullptr, 16));
    }

    std::optional<SickWire> wire;
    std::mutex mutex;
    std::map<std::uint32_t, Request> open_requests;
    std::multimap<Clock::time_point, Timeout> timeouts;  ///< Only the receiving thread uses them.
};

/// It is never destroyed, since opensm may exit while its threads still send.
State& state() {
    static State& state = *new State;
    return state;
}

umad_smp& smp_in(void* umad) {
    return *static_cast<umad_smp*>(umad_get_mad(umad));
}

bool is_an_smp(const umad_smp& mad) {
    return mad.mgmt_class == UMAD_CLASS_SUBN_DIRECTED_ROUTE ||
           mad.mgmt_class == UMAD_CLASS_SUBN_LID_ROUTED;
}

std::uint16_t remote_lid(void* umad) {
    return be16toh(umad_get_mad_addr(umad)->lid);
}

bool is_recorded(const WireRecord& packet) {
    const bool is_a_read = packet.is_sent && packet.smp.method != UMAD_METHOD_SET;
    return std::getenv("RECORD_ALL") != nullptr || (packet.is_about_a_table() && !is_a_read);
}

void signal_if_due() {
    static std::atomic<long> writes = 0;
    const char* setting = std::getenv("SIGNAL_AT");
    char* rest = nullptr;
    if (setting != nullptr && std::strtol(setting, &rest, 10) == ++writes)
        kill(getpid(), static_cast<int>(std::strtol(rest, nullptr, 10)));
}

void record(WireRecord packet) {
    if (!is_recorded(packet)) return;
    packet.time = Clock::now();
    const char* all = std::getenv("RECORD_ALL");
    const int file = open(all != nullptr ? all : "wire", O_WRONLY | O_CREAT | O_APPEND, 0600);
    if (write(file, &packet, sizeof(packet)) != sizeof(packet)) std::abort();
    close(file);
}

/// ibsim discards what a dead client has queued, so this waits until the recording is complete.
void die() {
    for (;; std::this_thread::yield()) {
        const std::scoped_lock lock(state().mutex);
        if (state().open_requests.empty()) raise(SIGKILL);
    }
}

Request open_request(void* umad) {
    Request request{smp_in(umad)};
    if (!state().wire || !is_an_smp(request.smp) ||
        (request.smp.method != UMAD_METHOD_GET && request.smp.method != UMAD_METHOD_SET))
        return request;
    if (state().wire->is_fatal(request.smp)) die();
    const std::scoped_lock lock(state().mutex);
    request.fate = state().wire->fate_of(request.smp, remote_lid(umad));
    return state().open_requests[ibweave::testing::id_of(request.smp)] = request;
}

std::optional<Request> close_request(void* umad) {
    const umad_smp& smp = smp_in(umad);
    if (!is_an_smp(smp) || (umad_status(umad) == 0 && smp.method != UMAD_METHOD_GET_RESP))
        return std::nullopt;
    const auto entry = state().open_requests.extract(ibweave::testing::id_of(smp));
    return entry ? std::optional(entry.mapped()) : std::nullopt;
}

/// Turns ibsim's answer into the sick switch's. The kernel reports a loss by returning the request.
void spoil_answer(void* umad, const Request& request) {
    umad_smp& smp = smp_in(umad);
    const std::uint16_t direction = smp.status & htobe16(UMAD_SMP_DIRECTION);
    smp = request.smp;
    if (request.fate.effect == Effect::Busy && umad_status(umad) == 0) {
        smp.method = UMAD_METHOD_GET_RESP;
        smp.status = direction | htobe16(UMAD_STATUS_BUSY);
    } else {
        static_cast<ib_user_mad*>(umad)->status = ETIMEDOUT;
    }
}

void show_m_key(umad_smp& smp) {
    const char* setting = std::getenv("SHOWN_M_KEY");
    if (setting == nullptr || !is_an_smp(smp) || be16toh(smp.attr_id) != UMAD_SM_ATTR_PORT_INFO)
        return;
    const std::uint64_t key = htobe64(std::strtoull(setting, nullptr, 0));
    std::memcpy(smp.data, &key, sizeof key);
}

void hide_mft(umad_smp& smp, std::uint64_t node_guid) {
    constexpr std::size_t capacity_offset = 4;
    const char* setting = std::getenv("WITHOUT_MFT");
    if (setting != nullptr && be16toh(smp.attr_id) == UMAD_SM_ATTR_SWITCH_INFO &&
        std::strtoull(setting, nullptr, 0) == node_guid)
        smp.data[capacity_offset] = smp.data[capacity_offset + 1] = 0;
}

/// Returns whether opensm gets the packet now.
bool admit(int agent, void* umad) {
    const std::scoped_lock lock(state().mutex);
    std::optional<SickWire>& wire = state().wire;
    const umad_smp& smp = smp_in(umad);
    if (wire && is_an_smp(smp) && smp.method == UMAD_METHOD_TRAP &&
        wire->loses_traps_of(remote_lid(umad)))
        return false;
    show_m_key(smp_in(umad));
    const std::optional<Request> request = close_request(umad);
    if (request) hide_mft(smp_in(umad), request->fate.node_guid);
    const bool is_void = umad_status(umad) != 0 ||
                         (be16toh(smp.status) & ~UMAD_SMP_DIRECTION) != 0 ||
                         (request && request->is_withheld());
    if (request && !is_void) wire->learn_lid_from(smp);
    if (request && request->fate.effect != Effect::None) spoil_answer(umad, *request);
    record({.has_timed_out = umad_status(umad) != 0,
            .is_void = is_void,
            .node_guid = request ? request->fate.node_guid : 0,
            .smp = smp});
    if (!request || umad_status(umad) == 0) return true;
    state().timeouts.emplace(Clock::now() + wire->loss_delay(), Timeout{agent, Packet(umad)});
    return false;
}

/// Waits until a timeout is due, unless none is held or a packet arrives first.
std::optional<Timeout> await_timeout(int portid) {
    auto& timeouts = state().timeouts;
    while (!timeouts.empty()) {
        if (timeouts.begin()->first <= Clock::now())
            return timeouts.extract(timeouts.begin()).mapped();
        if (umad_poll(portid, 1) == 0) break;
    }
    return std::nullopt;
}

}  // namespace

[[gnu::visibility("default")]] int umad_send(int portid, int agentid, void* umad, int length,
                                             int timeout_ms, int retries) {
    static const auto send = real(umad_send, "umad_send");
    Packet copy(umad, length);
    umad_smp& smp = smp_in(copy.bytes.data());
    if (is_recorded({.is_sent = true, .smp = smp})) signal_if_due();
    const Request request = open_request(copy.bytes.data());
    record({.is_sent = true,
            .is_void = request.is_withheld(),
            .node_guid = request.fate.node_guid,
            .smp = request.smp});
    if (!request.is_withheld()) return send(portid, agentid, umad, length, timeout_ms, retries);
    smp.method = UMAD_METHOD_GET;
    smp.attr_id = htobe16(UMAD_SM_ATTR_NODE_INFO);
    smp.attr_mod = 0;
    return send(portid, agentid, copy.bytes.data(), length, timeout_ms, retries);
}

[[gnu::visibility("default")]] int umad_recv(int portid, void* umad, int* length, int timeout_ms) {
    static const auto receive = real(umad_recv, "umad_recv");
    for (const int room = *length;; *length = room) {
        if (const std::optional<Timeout> timeout = await_timeout(portid)) {
            std::memcpy(umad, timeout->packet.bytes.data(), Packet::size());
            *length = sizeof(umad_smp);
            return timeout->agent;
        }
        const int agent = receive(portid, umad, length, timeout_ms);
        if (agent < 0 || admit(agent, umad)) return agent;
    }
}
