find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

set(IBWEAVE_REFERENCE_DIR ${PROJECT_SOURCE_DIR}/../shared
    CACHE PATH "Folder whose fabrics/ holds production dumps; tests that need them skip without it")

file(GLOB harness_sources CONFIGURE_DEPENDS harness/*.cpp)
add_library(test_harness STATIC ${harness_sources})
target_include_directories(test_harness PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(test_harness PRIVATE IBWEAVE_REFERENCE_DIR="${IBWEAVE_REFERENCE_DIR}")
target_link_libraries(test_harness PUBLIC ibweave_subnet ibweave_formats GTest::gmock rapidcheck)

# ibweave_test_program(NAME LABEL SOURCES...): a GoogleTest program whose cases carry LABEL.
function(ibweave_test_program name label)
    add_executable(${name} ${ARGN})
    target_link_libraries(${name} PRIVATE test_harness GTest::gtest_main)
    gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST PROPERTIES LABELS ${label} TIMEOUT 600)
endfunction()

# One program for each folder of src.
file(GLOB unit_folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/unit unit/*)
foreach(folder ${unit_folders})
    file(GLOB sources CONFIGURE_DEPENDS unit/${folder}/*.cpp)
    ibweave_test_program(${folder}_test unit ${sources})
endforeach()

add_subdirectory(command)
add_subdirectory(benchmarks)
if(IBWEAVE_PLUGIN)
    add_subdirectory(opensm)
endif()
