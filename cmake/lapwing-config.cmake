# Defines lapwing::lapwing, the shared library, and lapwing::static.
include(CMakeFindDependencyMacro)
find_dependency(Threads)
include("${CMAKE_CURRENT_LIST_DIR}/lapwing-targets.cmake")
