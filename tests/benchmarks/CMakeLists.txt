find_package(benchmark REQUIRED)
add_executable(phases_benchmark phases.cpp)
target_link_libraries(phases_benchmark PRIVATE test_harness benchmark::benchmark)

if(IBWEAVE_PLUGIN)
    add_library(engine_timer MODULE engine_timer.cpp)
    target_link_libraries(engine_timer PRIVATE plugin_adapter)

    add_library(timed_subnet STATIC timed_subnet.cpp)
    target_link_libraries(timed_subnet PUBLIC simulated_subnet)
    target_compile_definitions(timed_subnet PRIVATE IBWEAVE_TIMER_DIR="$<TARGET_FILE_DIR:engine_timer>")
    add_dependencies(timed_subnet engine_timer)

    add_executable(engines_benchmark engines.cpp)
    target_link_libraries(engines_benchmark PRIVATE timed_subnet)

    add_executable(commands_benchmark commands.cpp)
    target_link_libraries(commands_benchmark PRIVATE timed_subnet)

    foreach(name events deaths)
        add_executable(${name}_benchmark ${name}.cpp)
        target_link_libraries(${name}_benchmark PRIVATE timed_subnet)
        target_compile_definitions(${name}_benchmark PRIVATE
                                   IBWEAVE_WIRE_RECORDER="$<TARGET_FILE:wire_recorder>")
        add_dependencies(${name}_benchmark wire_recorder)
    endforeach()

    foreach(name search grids families repairs)
        add_executable(${name}_benchmark ${name}.cpp)
        target_link_libraries(${name}_benchmark PRIVATE timed_subnet)
    endforeach()
endif()

add_executable(simulator_benchmark simulator.cpp)
target_link_libraries(simulator_benchmark PRIVATE test_harness benchmark::benchmark)

add_executable(stages_benchmark stages.cpp)
target_link_libraries(stages_benchmark PRIVATE test_harness)

add_executable(faults_benchmark faults.cpp)
target_link_libraries(faults_benchmark PRIVATE test_harness)

add_executable(jobs_benchmark jobs.cpp)
target_link_libraries(jobs_benchmark PRIVATE test_harness)

add_executable(placements_benchmark placements.cpp)
target_link_libraries(placements_benchmark PRIVATE test_harness)

add_executable(schedules_benchmark schedules.cpp)
target_link_libraries(schedules_benchmark PRIVATE test_harness)
