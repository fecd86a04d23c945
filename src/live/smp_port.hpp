#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "fabric/identifiers.hpp"
#include "live/local_port.hpp"

namespace ibweave {

/// The port by which each node on the way is left.
using DirectedRoute = std::vector<Port>;
using SmpData = std::array<std::uint8_t, 64>;

struct SmpGet {
    DirectedRoute route;
    std::uint16_t attribute = 0;
    std::uint32_t modifier = 0;
};

/// Sends Gets by directed route, several at a time. All members throw RoutingError.
class SmpPort {
public:
    /// `access` must come from find_port.
    explicit SmpPort(Access access);
    SmpPort(const SmpPort&) = delete;
    SmpPort& operator=(const SmpPort&) = delete;
    ~SmpPort();

    /// The answers, in the order of the requests. A loss takes seconds to show, so after its first
    /// a node is asked no more.
    std::vector<std::optional<SmpData>> get(std::span<const SmpGet> requests);

private:
    struct Answer {
        std::uint32_t transaction;
        std::optional<SmpData> data;
    };

    void send(const SmpGet& request, std::uint32_t transaction);
    /// Nothing if not even a timeout is reported.
    std::optional<Answer> receive();

    Access access_;
    int file_ = -1;
    int agent_ = -1;
    std::vector<char> message_;
};

}  // namespace ibweave
