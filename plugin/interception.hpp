#pragma once

#include <atomic>
#include <functional>

#include "plugin/opensm.hpp"

namespace ibweave {

/// Steps in before the handler that OpenSM, or another plugin, has for one kind of MAD. OpenSM
/// takes it off again before it unloads its plugins.
class Interception {
public:
    /// Runs on OpenSM's worker threads, with no lock held.
    using Handler = std::function<void(osm_madw_t& mad, const Interception& self)>;

    /// Before the first MAD has come. `handle` is OpenSM's, and is replaced. Throws Error, having
    /// changed nothing.
    Interception(cl_dispatcher_t& dispatcher, cl_disp_reg_handle_t& handle, Handler handler);

    /// For a message of its own, with no handler behind it.
    Interception(cl_dispatcher_t& dispatcher, Handler handler);

    Interception(const Interception&) = delete;
    Interception& operator=(const Interception&) = delete;

    /// From now on all of them only pass their MADs on, unread.
    static void stand_down() { are_standing_down = true; }

    cl_disp_msgid_t message() const { return message_; }
    void pass_on(osm_madw_t& mad) const { next_(next_context_, &mad); }

private:
    static void handle(void* self, void* mad) noexcept;

    static inline std::atomic<bool> are_standing_down = false;
    Handler handler_;
    cl_disp_msgid_t message_;
    cl_pfn_msgrcv_cb_t next_ = nullptr;
    void* next_context_ = nullptr;
};

}  // namespace ibweave
