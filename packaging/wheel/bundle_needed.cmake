# Run at installation. Copies the libraries that `program` needs, all but glibc's, to `folder`.
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${program} RESOLVED_DEPENDENCIES_VAR libraries
     PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|pthread|rt)\\.so")
foreach(library IN LISTS libraries)
  cmake_path(GET library FILENAME soname)
  file(REAL_PATH ${library} file)
  file(INSTALL ${file} DESTINATION ${CMAKE_INSTALL_PREFIX}/${folder} RENAME ${soname})
endforeach()
