/* Lapwing: where a program's time, CPU, memory and GPU went. Include this one header. */
#ifndef LAPWING_LAPWING_H
#define LAPWING_LAPWING_H

#include <lapwing/barrier.h>
#include <lapwing/base.h>
#include <lapwing/bench.h>
#include <lapwing/binding.h>
#include <lapwing/gpu.h>
#include <lapwing/phase.h>
#include <lapwing/profile.h>
#include <lapwing/resources.h>
#include <lapwing/scope.h>
#include <lapwing/stat.h>
#include <lapwing/timeline.h>
#include <lapwing/timer.h>

#endif
