// Gives the simulated switch that it runs on the empty tables of one that has just booted. ibsim's
// console has no command for that.

#include <infiniband/mad.h>

#include <array>
#include <cstdint>
#include <cstdlib>

namespace {

constexpr unsigned lft_blocks = 16;
constexpr unsigned mft_blocks = 2;
constexpr unsigned mft_positions = 3;

void fill(const ibmad_port* port, unsigned attribute, unsigned modifier, std::uint8_t value) {
    std::array<std::uint8_t, IB_SMP_DATA_SIZE> data{};
    data.fill(value);
    ib_portid_t self{};
    if (smp_set_via(data.data(), &self, attribute, modifier, 60'000, port) == nullptr)
        std::exit(EXIT_FAILURE);
}

}  // namespace

int main() {
    std::array<int, 2> classes{IB_SMI_CLASS, IB_SMI_DIRECT_CLASS};
    ibmad_port* port = mad_rpc_open_port(nullptr, 0, classes.data(), classes.size());
    if (port == nullptr) return EXIT_FAILURE;
    fill(port, IB_ATTR_SWITCH_INFO, 0, 0);
    for (unsigned block = 0; block < lft_blocks; ++block)
        fill(port, IB_ATTR_LINEARFORWTBL, block, 0xff);
    for (unsigned block = 0; block < mft_blocks; ++block) {
        for (unsigned position = 0; position < mft_positions; ++position)
            fill(port, IB_ATTR_MULTICASTFORWTBL, position << 28 | block, 0);
    }
    mad_rpc_close_port(port);
}
