#pragma once

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <memory>
#include <random>
#include <system_error>

#include "sickness.hpp"

namespace ibweave::testing {

/// A file that a test and its SMs all map, so that a change counts from the next packet on, and no
/// stopped or killed SM can hold a lock. It starts as zeros, and stays sparse.
struct WireControl {
    using NodeNumber = std::uint16_t;  ///< 0 stands for none.

    struct Node {
        std::uint64_t guid;
        std::atomic<Sickness> sickness;  ///< Its onset is a value of `lft_writes`.
        std::array<NodeNumber, 256> peers;
    };

    struct Unmap {
        void operator()(WireControl* control) const { munmap(control, sizeof(WireControl)); }
    };
    using Mapping = std::unique_ptr<WireControl, Unmap>;

    static Mapping map(const char* path) {
        const int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
        void* memory =
            ftruncate(file, sizeof(WireControl)) == 0
                ? mmap(nullptr, sizeof(WireControl), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                : MAP_FAILED;
        if (memory == MAP_FAILED) throw std::system_error(errno, std::generic_category(), path);
        close(file);
        return Mapping(static_cast<WireControl*>(memory));
    }

    NodeNumber find(std::uint64_t guid) const {
        for (NodeNumber node = 1; nodes[node].guid != 0; ++node) {
            if (nodes[node].guid == guid) return node;
        }
        return 0;
    }

    std::atomic<std::uint32_t> lft_writes;
    std::atomic<std::uint32_t> fatal_lft_write;  ///< A value of `lft_writes`, or 0.
    std::atomic<std::chrono::milliseconds> loss_delay;
    std::minstd_rand random;
    std::array<NodeNumber, 0x10000> owner_of_lid;  ///< As the SMs' packets reveal it.
    std::array<Node, 0x10000> nodes;
};

static_assert(std::atomic<Sickness>::is_always_lock_free);

}  // namespace ibweave::testing
