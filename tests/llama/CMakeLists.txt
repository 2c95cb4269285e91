# The tests build spy.c for themselves. It is compiled here too, so that it is linted.
foreach(build llama llama-old)
  if(LAPWING_BUILD_COMMAND AND EXISTS ${LAPWING_DEPS_DIR}/${build}/include/llama.h)
    add_library(${build}_abi OBJECT abi.c spy.c)
    target_include_directories(${build}_abi PRIVATE ${PROJECT_SOURCE_DIR}/adapters)
    # The prefix has other packages' headers too, which must not hide the system's.
    target_compile_options(${build}_abi PRIVATE -idirafter ${LAPWING_DEPS_DIR}/${build}/include)
  endif()
endforeach()
