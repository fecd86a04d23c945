cmake_minimum_required(VERSION 3.22)

# The version is the first heading of the changelog, so that no release can lack its entry there.
file(STRINGS CHANGELOG.md heading REGEX "^## " LIMIT_COUNT 1)
string(REPLACE "## " "" version "${heading}")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS CHANGELOG.md)
project(ibweave VERSION ${version} LANGUAGES CXX
        DESCRIPTION "InfiniBand routing engine for OpenSM and for offline use")

option(IBWEAVE_PLUGIN "Build the OpenSM plugin, if OpenSM's headers are there" ON)
option(IBWEAVE_TESTS "Build the tests and benchmarks" ON)
option(IBWEAVE_BLISS "Use bliss for the theses' graph symmetries, if it is there" ON)
option(IBWEAVE_STATIC "Build only the command, and link all libraries into it" OFF)
set(OPENSM_SOURCE_DIR "" CACHE PATH "A configured OpenSM source tree to build the plugin for")
set(SYSTEMD_UNIT_DIR lib/systemd/system CACHE STRING "Where the systemd units are installed")
set(IBWEAVE_SANITIZE "" CACHE STRING "Sanitizers to build with: address,undefined or thread")
option(IBWEAVE_FUZZ "Build the libFuzzer targets; needs Clang" OFF)
# Most of the compiler's time goes into the libraries' headers.
option(CMAKE_UNITY_BUILD "Compile several files at a time" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0 CACHE STRING "How many: 0 is all of a target, and 8 rebuilds sooner")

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
if(IBWEAVE_STATIC)
    set(IBWEAVE_PLUGIN OFF)
    set(IBWEAVE_TESTS OFF)
    set(IBWEAVE_BLISS OFF)
    set(CMAKE_FIND_LIBRARY_SUFFIXES .a)
    add_link_options(-static-pie)
    # Distributions ship no archive of fmt.
    find_path(FMT_INCLUDE_DIR fmt/format.h REQUIRED)
    add_library(fmt::fmt INTERFACE IMPORTED)
    target_include_directories(fmt::fmt INTERFACE ${FMT_INCLUDE_DIR})
    target_compile_definitions(fmt::fmt INTERFACE FMT_HEADER_ONLY)
else()
    find_package(fmt REQUIRED)
endif()
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(rdma REQUIRED IMPORTED_TARGET libibnetdisc libibmad libibumad)

if(IBWEAVE_PLUGIN AND OPENSM_SOURCE_DIR)
    set(OPENSM_INCLUDE_DIR ${OPENSM_SOURCE_DIR}/include)
    if(NOT EXISTS ${OPENSM_INCLUDE_DIR}/opensm/osm_opensm.h)
        message(FATAL_ERROR "OPENSM_SOURCE_DIR is not an OpenSM source tree: ${OPENSM_SOURCE_DIR}")
    endif()
    if(NOT EXISTS ${OPENSM_INCLUDE_DIR}/opensm/osm_config.h OR
       NOT EXISTS ${OPENSM_INCLUDE_DIR}/opensm/osm_version.h)
        message(FATAL_ERROR "The OpenSM in ${OPENSM_SOURCE_DIR} has not been configured. Run "
                "./autogen.sh and ./configure there, with the options of the opensm that you run.")
    endif()
elseif(IBWEAVE_PLUGIN)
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
install(FILES systemd/ibweave.service systemd/ibweave-metrics.service systemd/ibweave-metrics.timer
              systemd/ibweave-jobs.service
        DESTINATION ${SYSTEMD_UNIT_DIR})
# Debian runs OpenSM from a template, with an instance for each port.
foreach(unit opensm opensm@)
    install(FILES systemd/ibweave-preflight.conf DESTINATION ${SYSTEMD_UNIT_DIR}/${unit}.service.d)
endforeach()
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
