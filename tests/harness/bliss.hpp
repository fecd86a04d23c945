#pragma once

#include <gtest/gtest.h>

#ifdef IBWEAVE_HAS_BLISS
#define SKIP_WITHOUT_BLISS() static_cast<void>(0)
#else
#define SKIP_WITHOUT_BLISS() GTEST_SKIP() << "built without bliss"
#endif
