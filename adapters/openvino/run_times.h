/* From a node's running averages back to its time in each run. OpenVINO gives only the average of
 * all the runs so far, the cold one included, rounded down to a whole microsecond. */
#ifndef LW_OPENVINO_RUN_TIMES_H
#define LW_OPENVINO_RUN_TIMES_H

#include <stddef.h>
#include <stdint.h>

/* `averages_us` has the reading after each run. */
void run_times_from_averages(const int64_t *averages_us, size_t runs, int64_t *times_ns);

#endif
