/* How much `lapwing run` slows a workload of 4 GiB.
 * Usage: launcher [private|shared]. Exits with 1 if the target is missed, and 2 on an error.
 *
 * The workload stops after a fixed amount of its own CPU time, so the machine's changing speed
 * cancels out. Everything is pinned to one core, so all of the launcher's work delays it. */
#include <fcntl.h>
#include <ftw.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define WORKLOAD_BYTES (4ULL << 30)
#define WORKLOAD_SECONDS 6.0
#define TARGET 1.01

enum {
    PAIRS = 3,
    STEP_BYTES = 4 << 20,
    SCRATCH_BYTES = 64 << 10
};

static double seconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static _Noreturn void fail(const char *what)
{
    perror(what);
    exit(2);
}

static char *map(size_t bytes, int sharing)
{
    char *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE, sharing | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        fail("mmap");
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
        fail("pipe");
    double started = seconds(CLOCK_MONOTONIC);
    pid_t child = fork();
    if (child == 0) {
        dup2(output[1], STDOUT_FILENO);
        dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
        execv(command[0], command);
        _exit(2);
    }
    close(output[1]);
    int status = -1;
    waitpid(child, &status, 0);
    double wall = seconds(CLOCK_MONOTONIC) - started;
    char cpu[32] = "";
    if (status != 0 || read(output[0], cpu, sizeof cpu - 1) <= 0) {
        fprintf(stderr, "%s failed. The workload needs 4 GiB of free memory.\n", command[0]);
        exit(2);
    }
    close(output[0]);
    return wall / strtod(cpu, NULL);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status;
    (void)kind;
    (void)place;
    return remove(path);
}

static double pace_under_launcher(char *self, char *kind)
{
    const char *parent = getenv("TMPDIR");
    char folder[4096];
    snprintf(folder, sizeof folder, "%s/lapwing-bench-XXXXXX", parent ? parent : "/tmp");
    if (!mkdtemp(folder))
        fail(folder);
    double pace = pace_of((char *[]){BENCH_COMMAND, "run", "-o", folder, self, "work", kind, NULL});
    nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    return pace;
}

static int compare(const void *left, const void *right)
{
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

static bool measure(char *self, char *kind)
{
    double ratios[PAIRS];
    for (int pair = 0; pair < PAIRS; pair++) {
        char *bare[] = {self, "work", kind, NULL};
        double before = pair % 2 ? pace_of(bare) : 0;
        double launched = pace_under_launcher(self, kind);
        ratios[pair] = launched / (pair % 2 ? before : pace_of(bare));
    }
    qsort(ratios, PAIRS, sizeof *ratios, compare);
    bool holds = ratios[PAIRS / 2] < TARGET;
    printf("%-24s%8.4f%9.4f to %.4f%8.2f  %s\n", kind, ratios[PAIRS / 2], ratios[0],
           ratios[PAIRS - 1], TARGET, holds ? "ok" : "MISSED");
    fflush(stdout);
    return holds;
}

int main(int argc, char **argv)
{
    if (argc == 3 && strcmp(argv[1], "work") == 0)
        return work(argv[2]);
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    if (sched_setaffinity(0, sizeof one, &one) != 0)
        fail("sched_setaffinity");
    printf("%-24s%8s%19s%8s\n", "lapwing run on 4 GiB", "ratio", "pairs", "target");
    bool holds = measure(argv[0], argc > 1 ? argv[1] : "private");
    if (argc == 1)
        holds &= measure(argv[0], "shared");
    return !holds;
}
