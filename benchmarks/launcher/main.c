/* How much `lapwing run` slows a workload of 4 GiB.
 * Usage: launcher [private|shared]. Exits with 1 if the target is missed, and 2 on an error.
 *
 * The workload stops after a fixed amount of its own CPU time, so the machine's changing speed
 * cancels out. Everything is pinned to one core, so all of the launcher's work delays it. */
#include "../child.h"
#include "../scratch_folder.h"
#include "../shown_row.h"
#include "../stopping.h"

#include <fcntl.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define WORKLOAD_BYTES (4ULL << 30)
#define WORKLOAD_SECONDS 6.0
#define TARGET 1.01
#define NOISE 0.0015

enum {
    MOST_PAIRS = 5,
    STEP_BYTES = 4 << 20,
    SCRATCH_BYTES = 64 << 10
};

static double seconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static char *map(size_t bytes, int sharing)
{
    char *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE, sharing | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        err(FAILED, "mmap");
    return pages;
}

/* Each step also maps and unmaps, which is what a reader of the PSS holds up. It prints its CPU
 * time, which overshoots by however long the unmapping takes. */
static int work(const char *kind)
{
    char *memory = map(WORKLOAD_BYTES, strcmp(kind, "shared") == 0 ? MAP_SHARED : MAP_PRIVATE);
    for (size_t at = 0; at < WORKLOAD_BYTES || seconds(CLOCK_PROCESS_CPUTIME_ID) < WORKLOAD_SECONDS;
         at += STEP_BYTES) {
        memset(memory + at % WORKLOAD_BYTES, 1, STEP_BYTES);
        munmap(memset(map(SCRATCH_BYTES, MAP_PRIVATE), 1, SCRATCH_BYTES), SCRATCH_BYTES);
    }
    munmap(memory, WORKLOAD_BYTES);
    printf("%.6f\n", seconds(CLOCK_PROCESS_CPUTIME_ID));
    return 0;
}

/* The command's wall time for each second of the workload's CPU time. */
static double pace_of(char *const *command)
{
    int output[2];
    if (pipe2(output, O_CLOEXEC) != 0)
        err(FAILED, "pipe");
    double started = seconds(CLOCK_MONOTONIC);
    if (fork() == 0) {
        dup2(output[1], STDOUT_FILENO);
        dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
        execv(command[0], command);
        _exit(FAILED);
    }
    close(output[1]);
    await_child();
    double wall = seconds(CLOCK_MONOTONIC) - started;
    char cpu[32] = "";
    if (read(output[0], cpu, sizeof cpu - 1) <= 0)
        errx(FAILED, "the workload gave no time");
    close(output[0]);
    return wall / strtod(cpu, NULL);
}

static bool measure(char *self, char *kind)
{
    struct ratios ratios = {0};
    while (ratios.count < MOST_PAIRS && !is_clear(&ratios, TARGET, NOISE)) {
        char folder[32];
        snprintf(folder, sizeof folder, "%s-%d", kind, ratios.count);
        char *command[] = {BENCH_COMMAND, "run", "-o", folder, self, "work", kind, NULL};
        char **bare = command + 4;
        double before = ratios.count % 2 ? pace_of(bare) : 0;
        double launched = pace_of(command);
        add_ratio(&ratios, launched / (ratios.count % 2 ? before : pace_of(bare)));
    }
    return show_row(
        (struct table_row){"run", CELL("Wall time under `lapwing run`, with 4 GiB %s", kind),
                           CELL("%.4f times", typical_ratio(&ratios)), CELL("%g times", TARGET),
                           CELL("Pairs: %d", ratios.count), typical_ratio(&ratios) >= TARGET});
}

int main(int argc, char **argv)
{
    if (argc == 3 && strcmp(argv[1], "work") == 0)
        return work(argv[2]);
    char self[PATH_MAX];
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    if (!realpath("/proc/self/exe", self) || sched_setaffinity(0, sizeof one, &one) != 0)
        err(FAILED, "cannot start");
    enter_scratch_folder(FAILED);
    bool holds = measure(self, argc > 1 ? argv[1] : "private");
    if (argc == 1)
        holds &= measure(self, "shared");
    return holds ? 0 : MISSED;
}
