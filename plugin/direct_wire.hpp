#pragma once

#include <condition_variable>
#include <list>
#include <mutex>

#include "plugin/interception.hpp"
#include "plugin/smp.hpp"

namespace ibweave {

/// Puts SMPs on the wire past OpenSM's queue, which a discovery fills and a loss blocks. They count
/// among OpenSM's outstanding ones, so no step of a sweep ends before they have. One thread uses
/// it, with OpenSM's lock.
class DirectWire {
public:
    using Ticket = std::uint32_t;

    struct Reply {
        std::optional<Block> content;  ///< Nothing if the SMP was refused or lost.
        bool is_lost = false;
    };

    /// Keeps OpenSM's own SMPs off the wire.
    class RightOfWay {
    public:
        explicit RightOfWay(const DirectWire& wire);
        RightOfWay(const RightOfWay&) = delete;
        RightOfWay& operator=(const RightOfWay&) = delete;
        ~RightOfWay();

    private:
        osm_opensm_t& opensm_;
        std::int32_t places_;
    };

    /// After the SmpWindow has begun to listen, which files the answers about tables. `opensm` must
    /// outlive it, and it must outlive OpenSM's dispatcher.
    explicit DirectWire(osm_opensm_t& opensm);

    /// So many may be on the wire at a time.
    unsigned window() const;

    /// `path` has the ports from the SM's own on. Nothing if the SMP cannot be sent.
    std::optional<Ticket> post(const Smp& smp, std::span<const Port> path);

    /// Gives up the lock until one of these has its reply, or the time is up.
    void await_any(std::span<const Ticket> tickets, std::chrono::milliseconds patience);

    std::optional<Reply> take_reply(Ticket ticket);
    void abandon(Ticket ticket);

private:
    struct Request {
        std::optional<Reply> reply;
        bool is_abandoned = false;
    };

    bool is_ours(const osm_madw_t& mad);
    void file(const osm_madw_t& mad, bool is_lost);

    osm_opensm_t& opensm_;
    std::mutex mutex_;
    std::condition_variable has_reply_;
    std::map<Ticket, Request> requests_;
    Interception timeouts_;
    std::list<Interception> answers_;
};

}  // namespace ibweave
