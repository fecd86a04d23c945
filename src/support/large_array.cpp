#include "support/large_array.hpp"

#include <sys/mman.h>

#include <cstddef>

namespace ibweave {

void* allocate_large(std::size_t bytes) {
    constexpr std::size_t huge_page = 2 << 20;
    const bool is_huge = bytes >= huge_page;
    void* memory = nullptr;
    if (posix_memalign(&memory, is_huge ? huge_page : alignof(std::max_align_t), bytes) != 0)
        throw std::bad_alloc();
    if (is_huge) madvise(memory, bytes - bytes % huge_page, MADV_HUGEPAGE);
    return memory;
}

}  // namespace ibweave
