file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
if(WIN32)
  list(FILTER sources EXCLUDE REGEX "/os/linux/[^/]*$")
else()
  list(FILTER sources EXCLUDE REGEX "/os/windows/[^/]*$")
endif()
# Calls to the system that only the command makes. The libraries leave them out.
set(command_os_sources os/linux/oom.c os/linux/other_handles.c)
list(TRANSFORM command_os_sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
list(REMOVE_ITEM sources ${command_os_sources})

add_library(lapwing_objects OBJECT ${sources})
set_target_properties(lapwing_objects PROPERTIES POSITION_INDEPENDENT_CODE ON
                      C_VISIBILITY_PRESET hidden)
target_include_directories(lapwing_objects PRIVATE . ../include)
target_compile_definitions(lapwing_objects PRIVATE LW_VERSION="${PROJECT_VERSION}")
# Optimised in every build type: a host's debug build must not inflate the figures.
target_compile_options(lapwing_objects PRIVATE -O2 -fno-plt)
# So that the shared library can drop the functions which only the command calls.
target_compile_options(lapwing_objects PRIVATE -ffunction-sections)
# Intel cores from Skylake to Comet Lake decode a jump that crosses a 32-byte line slowly.
include(CheckCCompilerFlag)
set(padding -mbranches-within-32B-boundaries)
if(CMAKE_C_COMPILER_ID STREQUAL GNU)
  set(padding -Wa,${padding})
endif()
check_c_compiler_flag(${padding} LAPWING_CAN_PAD_JUMPS)
if(LAPWING_CAN_PAD_JUMPS)
  set_source_files_properties(record/hot_path.c record/stat.c PROPERTIES COMPILE_OPTIONS ${padding})
endif()

add_library(lapwing_shared SHARED $<TARGET_OBJECTS:lapwing_objects>)
add_library(lapwing_static STATIC $<TARGET_OBJECTS:lapwing_objects>)
add_library(lapwing::lapwing ALIAS lapwing_shared)
add_library(lapwing::static ALIAS lapwing_static)
set(system_libraries Threads::Threads m ${CMAKE_DL_LIBS})
if(WIN32)
  set(system_libraries ntdll)
endif()
foreach(library lapwing_shared lapwing_static)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME lapwing)
  target_include_directories(${library} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                             $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(${library} PRIVATE ${system_libraries})
endforeach()
set_target_properties(lapwing_static PROPERTIES EXPORT_NAME static)
set_target_properties(lapwing_shared PROPERTIES EXPORT_NAME lapwing VERSION ${PROJECT_VERSION}
                      SOVERSION 0 LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/lapwing.map)
# nodelete: threads run the library's destructor when they exit, which may be after a dlclose.
target_link_options(lapwing_shared PRIVATE "$<$<NOT:$<BOOL:${WIN32}>>:LINKER:-z,nodelete>"
                    "LINKER:--gc-sections"
                    "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/lapwing.map")

if(WIN32)
  target_include_directories(lapwing_objects PRIVATE os/windows/posix)
  target_compile_definitions(lapwing_objects PRIVATE _POSIX_THREAD_SAFE_FUNCTIONS) # For gmtime_r.
  target_link_options(lapwing_shared PRIVATE -static-libgcc)
endif()

# For the command, the adapters and the tests, which also see the internal headers.
add_library(lapwing_internal INTERFACE)
target_include_directories(lapwing_internal INTERFACE . ..)
target_link_libraries(lapwing_internal INTERFACE lapwing_static Threads::Threads m)
if(NOT WIN32 AND (LAPWING_BUILD_COMMAND OR LAPWING_BUILD_TESTS))
  add_library(lapwing_command_os STATIC ${command_os_sources})
  target_include_directories(lapwing_command_os PRIVATE .)
  target_link_libraries(lapwing_command_os PRIVATE lapwing_static)
  target_link_libraries(lapwing_internal INTERFACE lapwing_command_os)
endif()
