find_library(IBUMAD_LIBRARY ibumad REQUIRED)
add_executable(join_group join_group.cpp)
target_link_libraries(join_group PRIVATE ${IBUMAD_LIBRARY})

# The same adapter with spoilt engines. The library that ships has no such switch.
ibweave_plugin(faulty_plugin faulty_plugin.cpp)
target_include_directories(faulty_plugin PRIVATE ${PROJECT_SOURCE_DIR}/tests)
set_target_properties(faulty_plugin PROPERTIES LIBRARY_OUTPUT_DIRECTORY faulty)

# The adapter as compiled for a debugging build of OpenSM, whose structures are larger.
ibweave_plugin(mismatched_plugin ../../plugin/entry.cpp ../../plugin/adapter.cpp)
target_compile_definitions(mismatched_plugin PRIVATE _DEBUG_ IBWEAVE_VERSION="mismatched")
set_target_properties(mismatched_plugin PROPERTIES LIBRARY_OUTPUT_DIRECTORY mismatched)

add_library(simulated_subnet STATIC simulated_subnet.cpp)
target_link_libraries(simulated_subnet PUBLIC test_harness)
target_compile_definitions(simulated_subnet PUBLIC IBWEAVE_PLUGIN_DIR="$<TARGET_FILE_DIR:plugin>"
                           PRIVATE IBWEAVE_JOIN_GROUP="$<TARGET_FILE:join_group>")
add_dependencies(simulated_subnet ibweave plugin join_group)

ibweave_test_program(opensm_test opensm opensm_test.cpp policy_test.cpp change_test.cpp vls_test.cpp
                     rollout_test.cpp failure_test.cpp)
target_link_libraries(opensm_test PRIVATE simulated_subnet)
target_compile_definitions(opensm_test PRIVATE
    IBWEAVE_REHEARSE="${PROJECT_SOURCE_DIR}/tools/ibweave-rehearse"
    IBWEAVE_EXAMPLES="${PROJECT_SOURCE_DIR}/examples"
    IBWEAVE_FAULTY_DIR="$<TARGET_FILE_DIR:faulty_plugin>"
    IBWEAVE_MISMATCHED_DIR="$<TARGET_FILE_DIR:mismatched_plugin>")
add_dependencies(opensm_test faulty_plugin mismatched_plugin)

ibweave_test_program(decoding_test unit decoding_test.cpp)
target_link_libraries(decoding_test PRIVATE plugin_decoding)
