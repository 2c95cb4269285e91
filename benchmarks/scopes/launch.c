#include "launch.h"

#include "peer.h"
#include "recording.h"

#include <err.h>
#include <fcntl.h>
#include <ftw.h>
#include <inttypes.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define ISOLATED BENCH_SOURCES "/isolated.sh"

enum {
    MOST_WORDS = 16
};

/* Runs a command to its end, with its output and errors going to those descriptors. */
static bool run(char *const *command, int output, int errors)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO);
    pid_t child;
    int status, error = posix_spawnp(&child, command[0], &actions, NULL, command, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error || waitpid(child, &status, 0) != child)
        return false;
    if (WIFSIGNALED(status))
        warnx("%s: %s", command[0], strsignal(WTERMSIG(status)));
    return status == 0;
}

static bool works(char *program, char *argument)
{
    int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    bool worked = run((char *[]){program, argument, NULL}, nowhere, nowhere);
    close(nowhere);
    return worked;
}

const char *bench_missing(const struct bench_case *row)
{
    if (!row->peer_workload)
        return row->workload ? NULL : "NVTX's headers: make deps ONLY=nvtx";
    bool is_built = access(bench_peer_module(row), R_OK) == 0;
    if (row->recorder == BENCH_TRACY && !is_built)
        return "Tracy: make deps ONLY=tracy";
    if (row->recorder == BENCH_LTTNG && !(is_built && access(BENCH_LTTNG_TOOLS, R_OK) == 0))
        return "LTTng: make deps ONLY=lttng";
    return works(ISOLATED, "true") ? NULL : "ip, and permission to use unshare";
}

static void set_up(const struct bench_case *row, bool is_counted)
{
    const char *parent = getenv("TMPDIR");
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s/lapwing-bench-XXXXXX", parent ? parent : "/tmp");
    if (!mkdtemp(folder))
        err(BENCH_FAILED, "cannot create %s", folder);
    setenv("LAPWING_OUTPUT", folder, 1);
    setenv("LAPWING_ENABLE", row->recorder == BENCH_LAPWING_OFF ? "0" : "1", 1);
    const char *timeline = row->recorder == BENCH_LAPWING_FILLING ? "256M" : "";
    if (row->recorder == BENCH_LAPWING_WRAPPED)
        timeline = is_counted ? "1M" : "64M";
    setenv("LAPWING_TIMELINE", timeline, 1);
#ifdef BENCH_NVTX_MODULE
    setenv("NVTX_INJECTION64_PATH", BENCH_NVTX_MODULE, 1);
#endif
    setenv("TRACY_ONLY_LOCALHOST", "1", 1);
    setenv("TRACY_ONLY_IPV4", "1", 1);
    setenv("TRACY_NO_SYS_TRACE", "1", 1); /* As root it would also sample the whole machine. */
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

static void clean_up(void)
{
    nftw(bench_recording_folder(), remove_entry, 2, FTW_DEPTH | FTW_PHYS);
}

static bool check_recording(const struct bench_case *row, uint64_t scopes)
{
    bool is_idle = row->recorder >= BENCH_LAPWING_OFF;
    uint64_t expected = is_idle ? 0 : scopes;
    uint64_t calls = bench_recording_bytes() > 0 ? bench_read_recording().calls : 0;
    if (is_idle && bench_recording_bytes() > 0) {
        warnx("%s should leave Lapwing idle, but it made a recording", row->name);
        return false;
    }
    if (calls != expected)
        warnx("%s ran %" PRIu64 " scopes, but recorded %" PRIu64, row->name, scopes, calls);
    return calls == expected;
}

/* `command` has the words that come before this program's, and then nulls. */
static bool run_child(char *command[MOST_WORDS], const struct bench_case *row, int threads,
                      struct bench_sample *sample)
{
    char self[PATH_MAX], index[24], thread_count[24];
    int ends[2];
    if (!realpath("/proc/self/exe", self) || pipe2(ends, O_CLOEXEC) != 0)
        err(BENCH_FAILED, "cannot start a measurement");
    snprintf(index, sizeof index, "%td", row - bench_cases);
    snprintf(thread_count, sizeof thread_count, "%d", threads);
    char *own_words[] = {self, BENCH_CHILD_OPTION, index, thread_count}, **rest = command;
    while (*rest)
        rest++;
    memcpy(rest, own_words, sizeof own_words);
    bool done = run(command, ends[1], STDERR_FILENO);
    close(ends[1]);
    done = done && read(ends[0], sample, sizeof *sample) == sizeof *sample;
    close(ends[0]);
    return done && check_recording(row, sample->scopes);
}

bool bench_launch(const struct bench_case *row, int threads, struct bench_sample *sample)
{
    char *command[MOST_WORDS] = {row->peer_workload ? ISOLATED : NULL};
    if (row->recorder == BENCH_LTTNG) {
        command[1] = BENCH_SOURCES "/lttng_session.sh";
        command[2] = BENCH_LTTNG_TOOLS;
    }
    set_up(row, false);
    bool done = run_child(command, row, threads, sample);
    clean_up();
    return done;
}

/* Callgrind's events are Ir Dr Dw I1mr D1mr D1mw and more. It leaves out zeros at the end. */
static bool read_counts(const char *path, double scopes, struct bench_counts *counts)
{
    double events[6] = {0};
    char line[512];
    FILE *file = fopen(path, "r");
    while (file && fgets(line, sizeof line, file)) {
        char *rest = line + strlen("totals:");
        if (strncmp(line, "totals:", strlen("totals:")) == 0)
            for (size_t i = 0; i < sizeof events / sizeof *events; i++)
                events[i] = strtod(rest, &rest);
    }
    if (file)
        fclose(file);
    counts->instructions = events[0] / scopes;
    counts->new_lines = (events[4] + events[5]) / scopes;
    if (events[0] == 0)
        warnx("callgrind counted nothing");
    return events[0] > 0;
}

bool bench_count(const struct bench_case *row, struct bench_counts *counts)
{
    if (!works("valgrind", "--version")) {
        counts->missing = "valgrind: make deps ONLY=valgrind";
        return true;
    }
    set_up(row, true);
    char output[PATH_MAX + 32];
    snprintf(output, sizeof output, "--callgrind-out-file=%s/counts", bench_recording_folder());
    char toggle[] = "--toggle-collect=" BENCH_COUNTED_FUNCTION "*";
    char *command[MOST_WORDS] = {"valgrind",
                                 "-q",
                                 "--tool=callgrind",
                                 "--vgdb=no",
                                 "--log-file=/dev/null",
                                 "--cache-sim=yes",
                                 "--I1=32768,8,64",
                                 "--D1=2048,32,64",
                                 "--LL=262144,1,64",
                                 toggle,
                                 output};
    struct bench_sample sample;
    bool done = run_child(command, row, 0, &sample) &&
                read_counts(strchr(output, '=') + 1, sample.value, counts);
    if (done && row->recorder < BENCH_LAPWING_OFF && !bench_recording_used_counter())
        *counts = (struct bench_counts){.missing = "a cycle counter that works under valgrind"};
    clean_up();
    return done;
}
