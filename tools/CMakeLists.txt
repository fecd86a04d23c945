find_package(CLI11 REQUIRED)

# The report's parts become one text in the command, so that nothing else has to be installed.
foreach(part page.css fabric.js drawing.js histogram.js page.js page.html)
    string(MAKE_C_IDENTIFIER ${part} name)
    file(READ page/${part} ${name})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/${part})
endforeach()
string(CONFIGURE "${page_html}" page @ONLY)
configure_file(page/page_template.hpp.in page_template.hpp @ONLY)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(ibweave ${sources})
target_include_directories(ibweave SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(ibweave PRIVATE IBWEAVE_VERSION="${PROJECT_VERSION}")
target_link_libraries(ibweave PRIVATE ibweave_emulator ibweave_experiments ibweave_live CLI11::CLI11 resolv)
install(TARGETS ibweave)
