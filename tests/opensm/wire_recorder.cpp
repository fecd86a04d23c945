// Preloaded into opensm, this appends each write of an LFT or MFT block and each answer to the file
// `wire`. With SIGNAL_AT="N SIGNAL" it sends opensm that signal before the Nth write. With
// RECORD_ALL set it appends every packet instead, to the file of that name.

#include <dlfcn.h>
#include <fcntl.h>
#include <infiniband/umad.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <cstring>

#include "wire_record.hpp"

namespace {

using ibweave::testing::WireRecord;

void signal_if_due() {
    static long writes = 0;
    const char* setting = std::getenv("SIGNAL_AT");
    char* rest = nullptr;
    if (setting != nullptr && std::strtol(setting, &rest, 10) == ++writes)
        kill(getpid(), static_cast<int>(std::strtol(rest, nullptr, 10)));
}

void record(void* umad, bool is_sent) {
    WireRecord packet{.time = std::chrono::steady_clock::now(),
                      .is_sent = is_sent,
                      .has_timed_out = !is_sent && umad_status(umad) != 0};
    std::memcpy(&packet.smp, umad_get_mad(umad), sizeof(packet.smp));
    const char* all = std::getenv("RECORD_ALL");
    const bool is_a_read = is_sent && packet.smp.method != UMAD_METHOD_SET;
    if (all == nullptr && (!packet.is_about_a_table() || is_a_read)) return;
    if (is_sent) signal_if_due();
    const int file = open(all != nullptr ? all : "wire", O_WRONLY | O_CREAT | O_APPEND, 0600);
    if (write(file, &packet, sizeof(packet)) != sizeof(packet)) std::abort();
    close(file);
}

template <typename Function>
Function* real(Function* /*own*/, const char* name) {
    return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

}  // namespace

[[gnu::visibility("default")]] int umad_send(int portid, int agentid, void* umad, int length,
                                             int timeout_ms, int retries) {
    record(umad, true);
    return real(umad_send, "umad_send")(portid, agentid, umad, length, timeout_ms, retries);
}

[[gnu::visibility("default")]] int umad_recv(int portid, void* umad, int* length, int timeout_ms) {
    const int agent = real(umad_recv, "umad_recv")(portid, umad, length, timeout_ms);
    if (agent >= 0) record(umad, false);
    return agent;
}
