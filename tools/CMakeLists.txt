find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(ibweave ${sources})
target_compile_definitions(ibweave PRIVATE IBWEAVE_VERSION="${PROJECT_VERSION}")
target_link_libraries(ibweave PRIVATE ibweave_emulator ibweave_experiments CLI11::CLI11)
install(TARGETS ibweave)
