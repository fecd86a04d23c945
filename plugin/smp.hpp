#pragma once

#include <atomic>
#include <chrono>
#include <deque>
#include <list>

#include "plugin/interception.hpp"
#include "plugin/switch_record.hpp"

namespace ibweave {

struct Smp {
    const osm_switch_t* to = nullptr;
    BlockId id;
    std::optional<Block> content;  ///< Nothing for a Get.

    unsigned tries = 0;
    std::chrono::steady_clock::duration waited{};  ///< In all its tries that failed.
    bool is_lost = false;  ///< Or else its last try, if that failed, was refused.
};

using Smps = std::deque<Smp>;

/// What OpenSM's handler needs to know of the answer.
osm_madw_context_t context_of(const Smp& smp);

/// Sends SMPs through OpenSM, and files each answer about a table in the records, also those to
/// OpenSM's own SMPs. At the first failure it takes back those that are not on the wire yet.
class SmpWindow {
public:
    /// The arguments must outlive it, and it must outlive OpenSM's dispatcher.
    SmpWindow(osm_opensm_t& opensm, SwitchRecords& records) : opensm_(opensm), records_(records) {}
    SmpWindow(const SmpWindow&) = delete;
    SmpWindow& operator=(const SmpWindow&) = delete;

    /// Steps in before OpenSM's handlers of the answers. Once, before the first sweep.
    void listen();

    /// Takes SMPs off `queue` until all are confirmed or one fails, and returns those that failed.
    /// The caller has OpenSM's lock, which this gives up while it waits.
    Smps send(Smps& queue);

    /// For when the wire stands still: ends the present send() as a failure would. It needs the
    /// lock.
    void hold_back();

    /// True once after an answer about an MFT has come. Any thread may ask.
    bool has_heard_of_mfts() { return has_heard_of_mfts_.exchange(false); }

private:
    enum class Reply : std::uint8_t { Answer, Timeout };

    struct Posted : Smp {
        std::chrono::steady_clock::time_point time;
    };

    std::deque<Posted>::iterator find(const osm_madw_t& mad);
    bool file(const osm_madw_t& mad, Reply reply);
    void fail(Posted smp);
    void fill();
    bool post(const Smp& smp);

    osm_opensm_t& opensm_;
    SwitchRecords& records_;
    std::list<Interception> answers_;
    std::optional<Interception> timeouts_;
    Smps* queue_ = nullptr;
    std::deque<Posted> posted_;
    bool is_holding_back_ = false;
    Smps failed_;
    std::atomic<bool> has_heard_of_mfts_ = false;
};

}  // namespace ibweave
