# Built in every build, so that it is warned about and linted. Only a wheel installs it.
add_executable(lapwing_launcher launcher.c)
set_target_properties(lapwing_launcher PROPERTIES OUTPUT_NAME lapwing
                      RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
if(NOT LAPWING_WHEEL)
  return()
endif()

# In a wheel the prefix is the package's own folder, site-packages/lapwing/.
install(TARGETS lapwing_launcher DESTINATION ${SKBUILD_SCRIPTS_DIR})

set_target_properties(lapwing_python PROPERTIES INSTALL_RPATH "$ORIGIN/${CMAKE_INSTALL_LIBDIR}")
# auditwheel refuses an extension that names no C library.
target_link_options(lapwing_python PRIVATE "LINKER:--no-as-needed")
install(TARGETS lapwing_python DESTINATION .)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/python/lapwing/ DESTINATION . FILES_MATCHING
        PATTERN *.py PATTERN *.pyi PATTERN py.typed PATTERN __pycache__ EXCLUDE)

# Any Python may import these under --torch. pip would not remove another version's bytecode, and
# `import lapwing` would then find an empty package. A file in the cache's place keeps it out.
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/no-cache "")
foreach(folder torch torch/_lapwing_torch)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/no-cache DESTINATION libexec/lapwing/${folder}
          RENAME __pycache__)
endforeach()

# A folder of their own keeps these copies from the programs that link with liblapwing.
set(bundled ${CMAKE_INSTALL_LIBDIR}/bundled)
set_target_properties(lapwing_command PROPERTIES INSTALL_RPATH "$ORIGIN/../${bundled}")
function(lapwing_bundle library soname)
  if(NOT library MATCHES "\\.a$")
    file(REAL_PATH ${library} file)
    install(FILES ${file} DESTINATION ${bundled} RENAME ${soname})
  endif()
endfunction()
lapwing_bundle(${YAJL_LIBRARY} libyajl.so.2)
lapwing_bundle(${ZLIB_LIBRARY_RELEASE} libz.so.1)

if(TARGET lapwing-unwinder)
  set_target_properties(lapwing-unwinder PROPERTIES INSTALL_RPATH "$ORIGIN/../../${bundled}")
  # The older kind of run path also serves the libraries that elfutils needs.
  target_link_options(lapwing-unwinder PRIVATE "LINKER:--disable-new-dtags")
  install(CODE "set(program [[$<TARGET_FILE:lapwing-unwinder>]])\nset(folder ${bundled})")
  install(SCRIPT bundle_needed.cmake)
endif()
