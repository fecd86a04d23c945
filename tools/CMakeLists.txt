find_package(CLI11 REQUIRED)

# The report's parts become one text in the command, so that nothing else has to be installed.
set(scripts "")
foreach(part page.css page.html support.js labels.js fabric.js selection.js groups.js layout.js scene.js camera.js
             painter.js drawing.js controls.js lists.js cable_table.js histogram.js summary.js page.js)
    string(MAKE_C_IDENTIFIER ${part} name)
    file(READ report/page/${part} ${name})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS report/page/${part})
    if(part MATCHES "js$")
        string(APPEND scripts "${${name}}\n")
    endif()
endforeach()
string(CONFIGURE "${page_html}" page @ONLY)
configure_file(report/page/page_template.hpp.in page_template.hpp @ONLY)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(ibweave ${sources})
# In one batch, CLI11 is compiled only once.
set_target_properties(ibweave PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
target_include_directories(ibweave PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(ibweave SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(ibweave PRIVATE IBWEAVE_VERSION="${PROJECT_VERSION}")
target_link_libraries(ibweave PRIVATE ibweave_emulator ibweave_theses ibweave_audit ibweave_service CLI11::CLI11 resolv)
install(TARGETS ibweave)
install(FILES completion.bash RENAME ibweave DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
if(IBWEAVE_PLUGIN)
    install(PROGRAMS ibweave-rehearse TYPE BIN)
endif()
