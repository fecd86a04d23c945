cmake_minimum_required(VERSION 3.25)
project(ibweave VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "InfiniBand routing engine for OpenSM and for offline use")

option(IBWEAVE_PLUGIN "Build the OpenSM plugin" ON)
option(IBWEAVE_TESTS "Build the tests and benchmarks" ON)
option(IBWEAVE_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Fused multiply-adds round differently, and the tables must not depend on the processor.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
                    -Wno-missing-field-initializers -ffp-contract=off)
if(IBWEAVE_SANITIZE)
    add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all
                        -fno-omit-frame-pointer -D_GLIBCXX_ASSERTIONS)
    add_link_options(-fsanitize=address,undefined)
endif()

include(GNUInstallDirs)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenMP REQUIRED)
find_package(ZLIB REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(bliss REQUIRED IMPORTED_TARGET libbliss-cxx)

add_subdirectory(src)
add_subdirectory(sim)
add_subdirectory(tools)
if(IBWEAVE_PLUGIN)
    add_subdirectory(plugin)
endif()
if(IBWEAVE_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
