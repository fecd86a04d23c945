add_executable(reboot_switch reboot_switch.cpp)
target_link_libraries(reboot_switch PRIVATE PkgConfig::rdma)

ibweave_test_program(chaos_test opensm chaos_test.cpp hardware.cpp loop_witness.cpp manager.cpp
                     promises.cpp silence_test.cpp site.cpp steps.cpp)
target_link_libraries(chaos_test PRIVATE simulated_subnet)
target_compile_definitions(chaos_test PRIVATE
    IBWEAVE_WIRE_RECORDER="$<TARGET_FILE:wire_recorder>"
    IBWEAVE_REBOOT_SWITCH="$<TARGET_FILE:reboot_switch>")
add_dependencies(chaos_test wire_recorder reboot_switch)
