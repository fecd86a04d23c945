#include <cstdint>

#include "harness/any_input.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    ibweave::testing::try_readers(IBWEAVE_READERS, std::string(data, data + size));
    return 0;
}
