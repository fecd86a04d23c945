#include "plugin/interception.hpp"

#include <algorithm>

#include "support/errors.hpp"

namespace ibweave {

Interception::Interception(cl_dispatcher_t& dispatcher, cl_disp_reg_handle_t& handle,
                           Handler handler)
    : handler_(std::move(handler)) {
    const auto& former = *static_cast<const cl_disp_reg_info_t*>(handle);
    message_ = former.msg_id;
    next_ = former.pfn_rcv_callback;
    next_context_ = const_cast<void*>(former.context);
    cl_disp_unregister(handle);
    handle = cl_disp_register(&dispatcher, message_, Interception::handle, this);
    if (handle != CL_DISP_INVALID_HANDLE) return;
    handle = cl_disp_register(&dispatcher, message_, next_, next_context_);
    throw Error("OpenSM did not accept the handler");
}

/// Another plugin may have taken numbers too.
Interception::Interception(cl_dispatcher_t& dispatcher, Handler handler)
    : handler_(std::move(handler)),
      message_(std::max<cl_disp_msgid_t>(
          OSM_MSG_MAX, static_cast<cl_disp_msgid_t>(cl_ptr_vector_get_size(&dispatcher.reg_vec)))) {
    if (cl_disp_register(&dispatcher, message_, handle, this) == CL_DISP_INVALID_HANDLE)
        throw Error("OpenSM did not accept the handler");
}

void Interception::handle(void* self, void* mad) noexcept {
    const auto& interception = *static_cast<const Interception*>(self);
    if (are_standing_down) return interception.pass_on(*static_cast<osm_madw_t*>(mad));
    interception.handler_(*static_cast<osm_madw_t*>(mad), interception);
}

}  // namespace ibweave
