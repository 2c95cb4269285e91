/* What the two measurements share. */
#ifndef BENCH_MEASURING_H
#define BENCH_MEASURING_H

#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum {
    MISSED = 1,
    FAILED = 2,
    NS_PER_SECOND = 1000000000
};

static inline int compare(const void *left, const void *right)
{
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

static inline double median(double *values, size_t count)
{
    qsort(values, count, sizeof *values, compare);
    return values[count / 2];
}

static inline int64_t read_clock(clockid_t clock)
{
    struct timespec now;
    if (clock_gettime(clock, &now) != 0)
        err(FAILED, "cannot read a clock");
    return (int64_t)now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

static inline int open_kernel_file(const char *path)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        err(FAILED, "cannot open %s", path);
    return file;
}

static inline void read_kernel_file(int file)
{
    char text[256];
    if (pread(file, text, sizeof text, 0) <= 0)
        err(FAILED, "cannot read a file of /proc");
}

static inline pthread_t start_thread(void *(*body)(void *))
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, body, NULL) != 0)
        errx(FAILED, "cannot start a thread");
    return thread;
}

#endif
