/* How fast, and in how much memory, `lapwing report` merges the ranks of a job. */
#include "../scratch_folder.h"

#include <lapwing/lapwing.h>

#include <dirent.h>
#include <err.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MISSED = 1,
    FAILED = 2
};

enum {
    SMALL = 1000,
    LARGE = 10000,
    SMALL_RUNS = LARGE / SMALL, /* For each large one. */
    LAYERS = 20,
    PATHS_IN_LAYER = 25,
    PATHS = LAYERS * PATHS_IN_LAYER,
    CALLS = 16,
    BYTES_A_RANK = 768 << 10, /* At most. */
    DESCRIPTORS = 32,         /* Far fewer than there are files. */
    ROUNDS = 2
};

#define MOST_SECONDS 2.0
#define MOST_MIB 256.0
#define MOST_GROWTH 12.0 /* Ten times, within a fifth. */

/* Every path has a name of its own, and durations that spread over its histogram. */
static void run_rank(unsigned random)
{
    static char names[PATHS][16];
    for (int path = 0; path < PATHS; path++)
        snprintf(names[path], sizeof names[path], "operator %d", path);
    for (int layer = 0; layer < LAYERS * CALLS; layer++) {
        int first = layer % LAYERS * PATHS_IN_LAYER;
        LAPWING_SCOPE_DYNAMIC(names[first]);
        for (int path = first + 1; path < first + PATHS_IN_LAYER; path++) {
            LAPWING_SCOPE_DYNAMIC(names[path]);
            for (volatile int turns = rand_r(&random) % 128; turns > 0; turns--) {
            }
        }
    }
}

static struct rusage await(void)
{
    int status = 0;
    struct rusage usage;
    if (wait3(&status, 0, &usage) < 0 || status != 0)
        errx(FAILED, "a measurement failed");
    return usage;
}

static void set_number(const char *name, int number)
{
    char text[16];
    snprintf(text, sizeof text, "%d", number);
    setenv(name, text, 1);
}

/* Each rank is a process, and two run at a time. */
static void record(const char *recording, int ranks)
{
    for (int rank = 0; rank < ranks; rank++) {
        if (fork() == 0) {
            clearenv();
            setenv("LAPWING_OUTPUT", recording, 1);
            set_number("PMI_RANK", rank);
            set_number("PMI_SIZE", ranks);
            run_rank((unsigned)rank);
            _exit(0);
        }
        if (rank > 0)
            await();
    }
    await();
}

struct cost {
    double seconds, all_seconds, floor_seconds, mib, file_mib;
};

static void check_report(int ranks)
{
    char wanted[32], *line = NULL;
    snprintf(wanted, sizeof wanted, "\"ranks\":%d,", ranks);
    size_t room = 0, paths = 0;
    FILE *report = fopen("report.json", "re");
    if (!report)
        err(FAILED, "cannot read the report");
    while (getline(&line, &room, report) > 0)
        paths += strstr(line, wanted) != NULL;
    free(line);
    fclose(report);
    if (paths != PATHS)
        errx(FAILED, "only %zu of %d paths have all %d ranks", paths, PATHS, ranks);
}

/* Keeps the shortest time and the largest peak. */
static void measure(struct cost *cost, const char *recording, int ranks)
{
    int64_t started = lapwing_now_ns();
    if (fork() == 0) {
        if (setrlimit(RLIMIT_NOFILE, &(struct rlimit){DESCRIPTORS, DESCRIPTORS}) == 0 &&
            freopen("report.json", "w", stdout))
            execl(BENCH_COMMAND, "lapwing", "report", recording, "--format", "json", NULL);
        _exit(FAILED);
    }
    cost->mib = fmax(cost->mib, (double)await().ru_maxrss / 1024);
    double seconds = (double)(lapwing_now_ns() - started) / 1e9;
    cost->seconds = fmin(cost->seconds, seconds);
    cost->all_seconds += seconds;
    check_report(ranks);
}

/* The floor: the same files, merely read. */
static void measure_floor(struct cost *cost, const char *recording)
{
    static char block[128 << 10];
    int64_t started = lapwing_now_ns();
    double bytes = 0;
    DIR *files = opendir(recording);
    if (!files)
        err(FAILED, "cannot list %s", recording);
    for (const struct dirent *entry; (entry = readdir(files));) {
        int file = openat(dirfd(files), entry->d_name, O_RDONLY | O_CLOEXEC);
        if (file < 0)
            err(FAILED, "cannot read %s", entry->d_name);
        for (ssize_t got; (got = read(file, block, sizeof block)) > 0;)
            bytes += (double)got;
        close(file);
    }
    closedir(files);
    cost->floor_seconds = fmin(cost->floor_seconds, (double)(lapwing_now_ns() - started) / 1e9);
    cost->file_mib = bytes / (1 << 20);
}

static void print_row(int ranks, struct cost cost)
{
    printf("%6d %6.0f MiB %7.3f s %7.3f s %7.1f %7.1f MiB\n", ranks, cost.file_mib, cost.seconds,
           cost.floor_seconds, cost.seconds / cost.floor_seconds, cost.mib);
}

static void enter_folder(void)
{
    enter_scratch_folder(FAILED);
    struct statvfs disk;
    double needed = (double)(SMALL + LARGE) * BYTES_A_RANK;
    if (statvfs(".", &disk) == 0 && (double)disk.f_bavail * (double)disk.f_frsize < needed)
        errx(FAILED, "%s needs %.1f GiB free: point TMPDIR elsewhere", scratch_folder,
             needed / (1 << 30));
}

int main(void)
{
    enter_folder();
    record("small", SMALL);
    record("large", LARGE);
    struct cost small = {.seconds = INFINITY, .floor_seconds = INFINITY}, large = small;
    for (int round = 0; round < ROUNDS; round++) {
        measure_floor(&small, "small");
        measure_floor(&large, "large");
        /* Both sides run for as long, so a machine's slow spells fall on them alike. */
        for (int run = 0; run < SMALL_RUNS; run++) {
            if (run == SMALL_RUNS / 2)
                measure(&large, "large", LARGE);
            measure(&small, "small", SMALL);
        }
    }
    printf("%6s %10s %9s %9s %7s %11s\n", "ranks", "files", "merge", "reading", "x floor", "peak");
    print_row(SMALL, small);
    print_row(LARGE, large);
    double growth = large.all_seconds / (small.all_seconds / SMALL_RUNS);
    bool fits = small.seconds < MOST_SECONDS && small.mib < MOST_MIB;
    printf("%d ranks of %d paths take under %.0f s and %.0f MiB: %s\n", SMALL, PATHS, MOST_SECONDS,
           MOST_MIB, fits ? "ok" : "MISS");
    printf("Ten times the ranks take %.1f times as long, and may take %.0f: %s\n", growth,
           MOST_GROWTH, growth <= MOST_GROWTH ? "ok" : "MISS");
    return fits && growth <= MOST_GROWTH ? 0 : MISSED;
}
