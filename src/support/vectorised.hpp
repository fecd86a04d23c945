#pragma once

/// Compiles a function, with all that it calls, for AVX2 as well. The loader picks the version.
/// Only for integer code, whose results cannot differ.
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_ADDRESS__) && \
    !defined(__SANITIZE_THREAD__)
#define IBWEAVE_VECTORISED [[gnu::target_clones("avx2", "default"), gnu::flatten]]
#else
#define IBWEAVE_VECTORISED
#endif
