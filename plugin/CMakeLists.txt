# The parts that need no OpenSM, so that unit tests can reach them.
add_library(plugin_decoding STATIC options.cpp)
target_include_directories(plugin_decoding PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(plugin_decoding PUBLIC ibweave_subnet)

add_library(plugin_adapter STATIC adapter.cpp lft_reader.cpp lid_step.cpp live_fabric.cpp live_groups.cpp
            multicast_step.cpp path_steering.cpp vl_step.cpp site_files.cpp state_keeper.cpp)
# A test links another build of this file in its place.
set_source_files_properties(adapter.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(plugin_adapter SYSTEM PUBLIC ${OPENSM_INCLUDE_DIR})
target_compile_definitions(plugin_adapter PRIVATE IBWEAVE_VERSION="${PROJECT_VERSION}")
target_link_libraries(plugin_adapter PUBLIC  plugin_decoding)

# ibweave_plugin(TARGET SOURCES...): a library that OpenSM can load as "ibweave".
function(ibweave_plugin target)
    set(exports ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/exports.map)
    add_library(${target} MODULE ${ARGN})
    set_target_properties(${target} PROPERTIES OUTPUT_NAME ibweave LINK_DEPENDS ${exports})
    target_link_libraries(${target} PRIVATE plugin_adapter)
    target_link_options(${target} PRIVATE LINKER:--version-script=${exports})
endfunction()

ibweave_plugin(plugin entry.cpp)
install(TARGETS plugin LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
