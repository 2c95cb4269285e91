/* The measurements themselves, each made in a fresh process. */
#include "peer.h"
#include "recording.h"
#include "sample.h"

#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    SCOPES_TO_WRAP = 5000000,
    MEMORY_SCOPES = 1000000,
    CALIBRATION_NS = 300000, /* The wait that the library needs to find the counter's rate. */
    COUNTED_SCOPES = 100000,
    UNCOUNTED_SCOPES = 100000,
    UNCOUNTED_SCOPES_ON_MANY_PATHS = 1000000
};

static struct bench_sample measure_memory(bench_workload *workload)
{
    uint64_t scopes = workload(1);
    size_t bytes_before = bench_recording_bytes();
    uint64_t paths_before = bench_read_recording().paths;
    scopes += workload(MEMORY_SCOPES);
    double bytes = (double)(bench_recording_bytes() - bytes_before);
    double paths = (double)(bench_read_recording().paths - paths_before);
    return (struct bench_sample){.value = bytes / paths / 1024, .scopes = scopes};
}

static double time_making_a_file(size_t bytes)
{
    char path[FILENAME_MAX];
    snprintf(path, sizeof path, "%s/floor", bench_recording_folder());
    size_t page_bytes = (size_t)sysconf(_SC_PAGESIZE);
    double start = bench_now_ns();
    int file = open(path, O_RDWR | O_CREAT | O_EXCL, 0600);
    if (file < 0 || posix_fallocate(file, 0, (off_t)bytes) != 0)
        errx(BENCH_FAILED, "cannot create %s", path);
    volatile char *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (pages == MAP_FAILED)
        err(BENCH_FAILED, "cannot map %s", path);
    for (size_t i = 0; i < bytes; i += page_bytes)
        pages[i] = 1;
    close(file);
    double elapsed = bench_now_ns() - start;
    unlink(path);
    return elapsed;
}

static struct bench_sample measure_start_up(bench_workload *workload)
{
    if (bench_recording_bytes() > 0)
        errx(BENCH_FAILED,
             "the recording began before the first scope, so this would time too little");
    double start = bench_now_ns();
    struct bench_sample sample = {.scopes = workload(1)};
    sample.scope_ns = bench_now_ns() - start;
    sample.floor_ns = time_making_a_file(bench_recording_bytes()) + CALIBRATION_NS;
    sample.value = sample.scope_ns / sample.floor_ns;
    return sample;
}

/* Callgrind knows it by name, as BENCH_COUNTED_FUNCTION. */
static __attribute__((noinline)) double bench_counted_part(bench_workload *workload)
{
    return (double)workload(COUNTED_SCOPES);
}

static struct bench_sample run_for_counting(const struct bench_case *row)
{
    uint64_t uncounted =
        row->workload(row->has_many_paths ? UNCOUNTED_SCOPES_ON_MANY_PATHS : UNCOUNTED_SCOPES);
    double counted = bench_counted_part(row->workload);
    return (struct bench_sample){.value = counted, .scopes = uncounted + (uint64_t)counted};
}

static struct bench_sample measure_peer(const struct bench_case *row, int threads)
{
    struct bench_peer peer = bench_peer_load(row);
    peer.start();
    struct bench_sample sample = bench_time_rounds(row, peer.workload, threads);
    peer.finish(sample.scopes);
    return sample;
}

struct bench_sample bench_measure(const struct bench_case *row, int threads)
{
    bench_cases_prepare();
    if (row->peer_workload)
        return measure_peer(row, threads);
    if (threads == 0)
        return run_for_counting(row);
    if (row->measure == BENCH_MEMORY)
        return measure_memory(row->workload);
    if (row->measure == BENCH_START_UP)
        return measure_start_up(row->workload);
    uint64_t to_wrap = row->recorder == BENCH_LAPWING_WRAPPED ? row->workload(SCOPES_TO_WRAP) : 0;
    struct bench_sample sample = bench_time_rounds(row, row->workload, threads);
    sample.scopes += to_wrap;
    return sample;
}
