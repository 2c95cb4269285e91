/* How fast, and in how much memory, `lapwing report` merges the ranks of a job. */
#include "../child.h"
#include "../scratch_folder.h"
#include "../shown_row.h"
#include "../stopping.h"

#include <lapwing/lapwing.h>

#include <dirent.h>
#include <err.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum {
    SMALL = 1000,
    LARGE = 10000,
    SMALL_RUNS = 4, /* Around each large one, so that both meet the same noise. */
    LAYERS = 20,
    PATHS_IN_LAYER = 25,
    PATHS = LAYERS * PATHS_IN_LAYER,
    CALLS = 16,
    BYTES_A_RANK = 768 << 10, /* At most. */
    DESCRIPTORS = 32,         /* Far fewer than there are files. */
    MOST_ROUNDS = 4
};

#define MOST_TIMES_READING 30.0
#define MOST_MIB 256.0
#define MOST_GROWTH 12.0 /* Ten times, within a fifth. */
#define NOISE 0.06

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
            await_child();
    }
    await_child();
}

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

/* Seconds. It keeps the largest peak. */
static double time_merge(const char *recording, int ranks, double *mib)
{
    int64_t started = lapwing_now_ns();
    if (fork() == 0) {
        if (setrlimit(RLIMIT_NOFILE, &(struct rlimit){DESCRIPTORS, DESCRIPTORS}) == 0 &&
            freopen("report.json", "w", stdout))
            execl(BENCH_COMMAND, "lapwing", "report", recording, "--format", "json", NULL);
        _exit(FAILED);
    }
    *mib = fmax(*mib, await_child().mib);
    double seconds = (double)(lapwing_now_ns() - started) / 1e9;
    check_report(ranks);
    return seconds;
}

/* The floor: the same files, merely read. */
static double time_reading(const char *recording, double *file_mib)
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
    *file_mib = bytes / (1 << 20);
    return (double)(lapwing_now_ns() - started) / 1e9;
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
    struct ratios cost = {0}, growth = {0};
    double seconds = 0, floor_seconds = 0, file_mib = 0, small_mib = 0, large_mib = 0;
    while (growth.count < MOST_ROUNDS && !(is_clear(&cost, MOST_TIMES_READING, 2 * NOISE) &&
                                           is_clear(&growth, MOST_GROWTH, NOISE))) {
        double small = 0, large = 0;
        for (int run = 0; run < SMALL_RUNS; run++) {
            if (run == SMALL_RUNS / 2)
                large = time_merge("large", LARGE, &large_mib);
            double each = time_merge("small", SMALL, &small_mib);
            double floor = time_reading("small", &file_mib);
            add_ratio(&cost, each / floor);
            small += each, floor_seconds += floor;
        }
        add_ratio(&growth, large / (small / SMALL_RUNS));
        seconds += small;
    }
    bool met = show_row((struct table_row){
        "merge", "1,000 ranks of 500 paths, over reading their files",
        CELL("%.1f times", typical_ratio(&cost)), CELL("%g times", MOST_TIMES_READING),
        CELL("%.2f s; reading %.0f MiB %.3f s", seconds / cost.count, file_mib,
             floor_seconds / cost.count),
        typical_ratio(&cost) > MOST_TIMES_READING});
    met &= show_row((struct table_row){"merge", "Peak RSS", CELL("%.0f MiB", small_mib),
                                       CELL("%g MiB", MOST_MIB), "", small_mib >= MOST_MIB});
    met &= show_row((struct table_row){
        "merge", "Time for ten times the ranks", CELL("%.1f times", typical_ratio(&growth)),
        CELL("%g times", MOST_GROWTH), CELL("In %.0f MiB", large_mib),
        typical_ratio(&growth) > MOST_GROWTH});
    return met ? 0 : MISSED;
}
