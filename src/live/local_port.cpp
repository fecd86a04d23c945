#include "live/local_port.hpp"

#include <fmt/format.h>
#include <infiniband/umad.h>
#include <infiniband/verbs.h>

#include "support/errors.hpp"
#include "support/text.hpp"

namespace ibweave {

Access find_port(Access access) {
    umad_port_t port{};
    if (umad_init() < 0 || umad_get_port(access.adapter.empty() ? nullptr : access.adapter.c_str(),
                                         static_cast<int>(access.port), &port) < 0) {
        throw RoutingError(
            "found no InfiniBand port{}{}; ibstat lists them, and modprobe ib_umad loads their "
            "driver. Without one, run ibnetdiscover on a host of the fabric and bring its output",
            access.port > 0 ? fmt::format(" {}", access.port) : "",
            access.adapter.empty() ? "" : " on " + quote(access.adapter));
    }
    access.adapter = port.ca_name;
    access.port = port.portnum;
    const bool is_down = port.state == IBV_PORT_DOWN;
    const bool is_ethernet = std::string_view(port.link_layer) == "Ethernet";
    umad_release_port(&port);
    if (is_down || is_ethernet)
        throw RoutingError("port {} of {} is {}; choose another with -C and -P", access.port,
                           access.adapter, is_ethernet ? "set to Ethernet" : "down");
    return access;
}

void refuse_locked_port(const Access& access) {
    throw RoutingError(
        "cannot open port {} of {}; run this as root, or as a user "
        "who may write to /dev/infiniband/umad*",
        access.port, access.adapter);
}

}  // namespace ibweave
