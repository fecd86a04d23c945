#pragma once

#include <dlfcn.h>

/// The function that a preloaded library hides with one of its own.
template <typename Function>
Function* real(Function* /*own*/, const char* name) {
    return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}
