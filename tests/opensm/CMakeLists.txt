pkg_check_modules(umad REQUIRED IMPORTED_TARGET libibumad)

# The same adapter with spoilt engines. The library that ships has no such switch.
ibweave_plugin(faulty_plugin faulty_plugin.cpp)
target_include_directories(faulty_plugin PRIVATE ${PROJECT_SOURCE_DIR}/tests)
set_target_properties(faulty_plugin PROPERTIES LIBRARY_OUTPUT_DIRECTORY faulty)

# mismatched_plugin(NAME): the plugin with a layout guard that is compiled for another OpenSM.
function(mismatched_plugin name)
    ibweave_plugin(${name}_plugin ../../plugin/entry.cpp ../../plugin/layout_guard.cpp)
    set_target_properties(${name}_plugin PROPERTIES LIBRARY_OUTPUT_DIRECTORY mismatched/${name}
                          EXPORT_COMPILE_COMMANDS OFF)
    add_dependencies(faulty_plugin ${name}_plugin)
endfunction()

# A debugging build has larger locks.
mismatched_plugin(debug)
target_compile_definitions(debug_plugin PRIVATE _DEBUG_)

# Each of these has a further member in one structure, or two members that have changed places.
set(osm_switch_member "uint16_t max_lid_ho;")
set(osm_port_member "ib_net64_t guid;")
set(osm_multicast_member "ib_net16_t mlid;")
set(osm_madw_member "osm_madw_context_t context;")
set(osm_sm_handle pi_disp_h)
set(osm_sa_handle cpi_disp_h)
foreach(header osm_switch osm_port osm_multicast osm_madw osm_sm osm_sa)
    file(READ ${OPENSM_INCLUDE_DIR}/opensm/${header}.h text)
    if(DEFINED ${header}_member)
        string(REPLACE "\t${${header}_member}" "char added[8]; ${${header}_member}" text "${text}")
    else()
        string(REGEX REPLACE "(\tcl_disp_reg_handle_t ${${header}_handle};\n)([^\n]*\n)" "\\2\\1"
               text "${text}")
    endif()
    file(CONFIGURE OUTPUT mismatched/${header}/opensm/${header}.h CONTENT "@text@" @ONLY)
    mismatched_plugin(${header})
    target_include_directories(${header}_plugin SYSTEM BEFORE PRIVATE
                               ${CMAKE_CURRENT_BINARY_DIR}/mismatched/${header})
endforeach()

add_library(wire_recorder MODULE wire_recorder.cpp)
target_link_libraries(wire_recorder PRIVATE PkgConfig::umad ${CMAKE_DL_LIBS})
add_library(hanging_disk MODULE hanging_disk.cpp)
add_library(slow_sweeper MODULE slow_sweeper.cpp)
target_include_directories(slow_sweeper SYSTEM PRIVATE ${OPENSM_INCLUDE_DIR})
add_executable(set_lft_entry set_lft_entry.cpp)
target_link_libraries(set_lft_entry PRIVATE PkgConfig::rdma)

add_library(simulated_subnet STATIC simulated_subnet.cpp wire.cpp outage.cpp)
target_link_libraries(simulated_subnet PUBLIC test_harness)
target_compile_definitions(simulated_subnet PUBLIC IBWEAVE_PLUGIN_DIR="$<TARGET_FILE_DIR:plugin>")
add_dependencies(simulated_subnet ibweave plugin)

ibweave_test_program(opensm_test opensm opensm_test.cpp policy_test.cpp change_test.cpp vls_test.cpp
                     rollout_test.cpp failure_test.cpp stages_test.cpp wire_test.cpp
                     operation_test.cpp status_test.cpp service_test.cpp guard_test.cpp jobs_test.cpp
                     job_groups_test.cpp runbooks_test.cpp stalls_test.cpp takeover_test.cpp
                     flaps_test.cpp rejoin_test.cpp sick_test.cpp trap_test.cpp
                     lifetime_test.cpp join_test.cpp service_sick_test.cpp steering_test.cpp)
target_link_libraries(opensm_test PRIVATE simulated_subnet)
target_compile_definitions(opensm_test PRIVATE
    IBWEAVE_REHEARSE="${PROJECT_SOURCE_DIR}/tools/ibweave-rehearse"
    IBWEAVE_EXAMPLES="${PROJECT_SOURCE_DIR}/examples"
    IBWEAVE_WIRE_RECORDER="$<TARGET_FILE:wire_recorder>"
    IBWEAVE_HANGING_DISK="$<TARGET_FILE:hanging_disk>"
    IBWEAVE_SLOW_SWEEPER="$<TARGET_FILE:slow_sweeper>"
    IBWEAVE_SET_LFT_ENTRY="$<TARGET_FILE:set_lft_entry>"
    IBWEAVE_FAULTY_DIR="$<TARGET_FILE_DIR:faulty_plugin>"
    IBWEAVE_MISMATCHED_DIR="${CMAKE_CURRENT_BINARY_DIR}/mismatched")
add_dependencies(opensm_test set_lft_entry faulty_plugin wire_recorder hanging_disk slow_sweeper)
