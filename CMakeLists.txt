cmake_minimum_required(VERSION 3.25)
project(ibweave VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "InfiniBand routing engine for OpenSM and for offline use")

option(IBWEAVE_PLUGIN "Build the OpenSM plugin, if OpenSM's headers are there" ON)
option(IBWEAVE_TESTS "Build the tests and benchmarks" ON)
option(IBWEAVE_BLISS "Use bliss for the theses' graph symmetries, if it is there" ON)
set(IBWEAVE_SANITIZE "" CACHE STRING "Sanitizers to build with: address,undefined or thread")
option(IBWEAVE_FUZZ "Build the libFuzzer targets; needs Clang" OFF)
# Most of the compiler's time goes into the libraries' headers.
option(CMAKE_UNITY_BUILD "Compile several files at a time" ON)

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
# This honours `#pragma omp simd` alone, and needs no OpenMP library.
add_compile_options(-fopenmp-simd)
# GCC takes the files of a unity build for headers.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
if(IBWEAVE_SANITIZE)
    add_compile_options(-fsanitize=${IBWEAVE_SANITIZE} -fno-sanitize-recover=all
                        -fno-omit-frame-pointer -D_GLIBCXX_ASSERTIONS)
    add_link_options(-fsanitize=${IBWEAVE_SANITIZE})
endif()
if(IBWEAVE_FUZZ)
    add_compile_options(-fsanitize=fuzzer-no-link)
endif()

include(GNUInstallDirs)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(rdma REQUIRED IMPORTED_TARGET libibnetdisc libibmad libibumad)

if(IBWEAVE_PLUGIN)
    find_path(OPENSM_INCLUDE_DIR opensm/osm_opensm.h PATH_SUFFIXES infiniband)
    if(NOT OPENSM_INCLUDE_DIR)
        message(STATUS "OpenSM's headers (libopensm-dev) are absent, so the plugin is left out")
        set(IBWEAVE_PLUGIN OFF)
    endif()
endif()

add_subdirectory(src)
add_subdirectory(sim)
add_subdirectory(tools)
add_subdirectory(docs/man)
if(IBWEAVE_PLUGIN)
    add_subdirectory(plugin)
endif()
if(IBWEAVE_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
if(IBWEAVE_FUZZ)
    add_subdirectory(tests/fuzz)
endif()
