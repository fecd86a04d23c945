file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/entry.cpp$")
add_library(plugin_adapter STATIC ${sources})
# Tests link other builds of this file in its place.
set_source_files_properties(layout_guard.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(plugin_adapter PUBLIC ${PROJECT_SOURCE_DIR})
target_include_directories(plugin_adapter SYSTEM PUBLIC ${OPENSM_INCLUDE_DIR})
target_compile_definitions(plugin_adapter PRIVATE IBWEAVE_VERSION="${PROJECT_VERSION}")
# OpenSM's headers use a keyword of C++ as a name, which opensm.hpp has to define away.
target_compile_options(plugin_adapter PUBLIC $<$<CXX_COMPILER_ID:Clang>:-Wno-keyword-macro>)
target_link_libraries(plugin_adapter PUBLIC ibweave_control)

# ibweave_plugin(TARGET SOURCES...): a library that OpenSM can load as "ibweave".
function(ibweave_plugin target)
    set(exports ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/exports.map)
    add_library(${target} MODULE ${ARGN})
    set_target_properties(${target} PROPERTIES OUTPUT_NAME ibweave LINK_DEPENDS ${exports})
    target_link_libraries(${target} PRIVATE plugin_adapter)
    # A thread that waits for a hung disk may outlive the plugin, so its code has to stay.
    target_link_options(${target} PRIVATE LINKER:--version-script=${exports} LINKER:-z,nodelete)
endfunction()

ibweave_plugin(plugin entry.cpp)
install(TARGETS plugin LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
