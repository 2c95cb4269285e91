/* Reads the files in LAPWING_OUTPUT, so that a fall-back to anonymous memory cannot pass unseen. */
#ifndef BENCH_RECORDING_H
#define BENCH_RECORDING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct bench_recorded {
    uint64_t paths, calls;
};

const char *bench_recording_folder(void);
size_t bench_recording_bytes(void);
struct bench_recorded bench_read_recording(void);
bool bench_recording_used_counter(void);

#endif
