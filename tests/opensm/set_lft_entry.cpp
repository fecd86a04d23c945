// set_lft_entry LID PORT writes an entry of the switch that it runs on, behind the SM's back.

#include <infiniband/mad.h>

#include <array>
#include <cstdint>
#include <cstdlib>

int main(int count, char** arguments) {
    if (count != 3) return EXIT_FAILURE;
    const auto lid = static_cast<unsigned>(std::strtoul(arguments[1], nullptr, 0));
    std::array<int, 2> classes{IB_SMI_CLASS, IB_SMI_DIRECT_CLASS};
    const ibmad_port* port = mad_rpc_open_port(nullptr, 0, classes.data(), classes.size());
    std::array<std::uint8_t, IB_SMP_DATA_SIZE> block{};
    const unsigned index = lid / block.size();
    ib_portid_t self{};
    if (port == nullptr ||
        smp_query_via(block.data(), &self, IB_ATTR_LINEARFORWTBL, index, 0, port) == nullptr)
        return EXIT_FAILURE;
    block[lid % block.size()] = static_cast<std::uint8_t>(std::strtoul(arguments[2], nullptr, 0));
    return smp_set_via(block.data(), &self, IB_ATTR_LINEARFORWTBL, index, 0, port) != nullptr
               ? EXIT_SUCCESS
               : EXIT_FAILURE;
}
