find_program(SCDOC scdoc REQUIRED)

function(ibweave_manual name section)
    set(page ${name}.${section})
    set(source ${CMAKE_CURRENT_SOURCE_DIR}/${page}.scd)
    add_custom_command(OUTPUT ${page} COMMAND ${SCDOC} < ${source} > ${page} DEPENDS ${source})
    add_custom_target(${name}_manual ALL DEPENDS ${page})
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man${section})
endfunction()

ibweave_manual(ibweave 1)
ibweave_manual(ibweave-research 1)
# The service has the plugin's options and log codes too.
ibweave_manual(opensm-ibweave 7)
if(IBWEAVE_PLUGIN)
    ibweave_manual(ibweave-rehearse 1)
endif()
