// Tracy's zones. tracy_receiver.cpp drains them.
#include <tracy/Tracy.hpp>

#include <cstdint>

#define SCOPE(name) ZoneNamedN(TracyConcat(zone, __COUNTER__), name, true)

extern "C" {
#include "shapes.h"
}
