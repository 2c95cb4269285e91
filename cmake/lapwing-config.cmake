# Defines lapwing::lapwing, the shared library, lapwing::static and, if built, lapwing::command.
include(CMakeFindDependencyMacro)
find_dependency(Threads)
include("${CMAKE_CURRENT_LIST_DIR}/lapwing-targets.cmake")
