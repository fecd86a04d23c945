find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

# Optimising the tests themselves any further would only lengthen the build.
add_compile_options($<$<CONFIG:Release>:-O1>)

set(IBWEAVE_REFERENCE_DIR ${PROJECT_SOURCE_DIR}/../shared
    CACHE PATH "Folder whose fabrics/ holds production dumps; tests that need them skip without it")

file(GLOB harness_sources CONFIGURE_DEPENDS harness/*.cpp)
add_library(test_harness STATIC ${harness_sources})
target_include_directories(test_harness PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(test_harness
    PRIVATE IBWEAVE_REFERENCE_DIR="${IBWEAVE_REFERENCE_DIR}"
    PUBLIC IBWEAVE_PROJECT="${PROJECT_SOURCE_DIR}"
           IBWEAVE_COMMAND="$<TARGET_FILE:ibweave>" IBWEAVE_SAMPLES="${CMAKE_CURRENT_SOURCE_DIR}/samples")
target_link_libraries(test_harness PUBLIC ibweave_emulator ibweave_theses ibweave_audit ibweave_control
                      GTest::gmock PRIVATE rapidcheck)

# ibweave_test_program(NAME LABEL SOURCES...): a GoogleTest program whose cases carry LABEL.
function(ibweave_test_program name label)
    add_executable(${name} ${ARGN})
    target_link_libraries(${name} PRIVATE test_harness GTest::gtest_main)
    gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST PROPERTIES LABELS ${label} TIMEOUT 600)
endfunction()

file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.cpp)
ibweave_test_program(unit_test unit ${unit_sources})

# This one needs no more than the threads, so that it is soon built with ThreadSanitizer.
add_executable(threads_test threads/threads_test.cpp)
target_include_directories(threads_test PRIVATE .)
target_link_libraries(threads_test PRIVATE ibweave_support GTest::gmock GTest::gtest_main)
gtest_discover_tests(threads_test DISCOVERY_MODE PRE_TEST PROPERTIES LABELS unit TIMEOUT 600)

file(GLOB command_sources CONFIGURE_DEPENDS command/*.cpp)
ibweave_test_program(command_test command ${command_sources})
add_dependencies(command_test ibweave)

add_library(browser STATIC browser/browser.cpp)
target_link_libraries(browser PUBLIC test_harness)
ibweave_test_program(browser_test browser browser/page_test.cpp)
target_link_libraries(browser_test PRIVATE browser)
add_executable(page_benchmark browser/frames.cpp)
target_link_libraries(page_benchmark PRIVATE browser)
set_target_properties(page_benchmark PROPERTIES RUNTIME_OUTPUT_DIRECTORY benchmarks)
add_dependencies(browser ibweave)

if(IBWEAVE_PLUGIN)
    add_subdirectory(opensm)
    add_subdirectory(opensm/chaos)
endif()
add_subdirectory(benchmarks)
