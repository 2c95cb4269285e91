/* Checks Lapwing on a real GPU, against CUDA and nvidia-smi. Nothing else should be using the card.
 * Usage, in an empty folder: hardware LAPWING_COMMAND [SECONDS_OF_LOAD] */
#include "load.h"

#include <lapwing/lapwing.h>

#include <err.h>
#include <math.h>
#include <pthread.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define MIB 1048576.0

enum {
    ALLOCATION_MIB = 512,
    SLACK_MIB = 16
};

static int failures;
static double load_seconds = 4;

static void check(bool passed, const char *what)
{
    printf("%s %s\n", passed ? "ok     " : "FAILED ", what);
    failures += !passed;
}

/* A figure may be unknown only if its reference is too. */
static void check_near(const char *what, double value, double reference, double slack)
{
    if (isnan(value) && isnan(reference)) {
        printf("skipped %s: this GPU does not report it\n", what);
        return;
    }
    char line[160];
    snprintf(line, sizeof line, "%s: %.6g, against %.6g ± %.3g", what, value, reference, slack);
    check(fabs(value - reference) <= slack, line);
}

static double mebibytes(int64_t bytes)
{
    return bytes == LAPWING_UNKNOWN ? NAN : (double)bytes / MIB;
}

/* A command's standard output, or null if it failed. It lasts until the next call. */
static char *output_of(char *const *command)
{
    static char text[1 << 20];
    FILE *file = tmpfile();
    if (!file)
        err(2, "tmpfile");
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(file), STDOUT_FILENO);
    pid_t child;
    int status = -1;
    if (posix_spawnp(&child, command[0], &actions, NULL, command, environ) != 0)
        errx(2, "%s could not be started", command[0]);
    waitpid(child, &status, 0);
    posix_spawn_file_actions_destroy(&actions);
    ssize_t length = pread(fileno(file), text, sizeof text - 1, 0);
    fclose(file);
    text[length > 0 ? length : 0] = '\0';
    return status == 0 ? text : NULL;
}

static double number_in(const char *text)
{
    char *end = NULL;
    double number = text ? strtod(text, &end) : NAN;
    return end == text ? NAN : number;
}

static lapwing_gpu_reading read_gpu(int device)
{
    lapwing_gpu_reading gpu = LAPWING_INIT(lapwing_gpu_reading);
    int error = lapwing_gpu_read(device, &gpu);
    if (error)
        errx(1, "GPU %d could not be read: %s", device, lapwing_strerror(error));
    return gpu;
}

static char *smi_text(lapwing_gpu_reading *gpu, const char *field)
{
    char query[64];
    snprintf(query, sizeof query, "--query-gpu=%s", field);
    char *text = output_of(
        (char *[]){"nvidia-smi", "-i", gpu->uuid, query, "--format=csv,noheader,nounits", NULL});
    if (text)
        text[strcspn(text, "\n")] = '\0';
    return text;
}

static double smi(lapwing_gpu_reading *gpu, const char *field)
{
    return number_in(smi_text(gpu, field));
}

/* The first value of `key` after `from` in a JSON report. */
static double json_number(const char *from, const char *key)
{
    const char *at = from ? strstr(from, key) : NULL;
    return at ? number_in(strchr(at, ':') + 1) : NAN;
}

static bool own_report_has(const char *text)
{
    char *report = NULL;
    size_t size;
    FILE *stream = open_memstream(&report, &size);
    lapwing_report_options options = LAPWING_INIT(lapwing_report_options);
    options.format = LAPWING_FORMAT_JSON;
    if (!stream || lapwing_report_print(stream, &options) != 0 || fclose(stream) != 0)
        errx(2, "the report could not be made");
    bool found = strstr(report, text) != NULL;
    free(report);
    return found;
}

/* In a child, so that its warning stays out of this process's report. */
static void check_range_without_context(void)
{
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        LAPWING_GPU_RANGE("too early", NULL);
        _exit(own_report_has("there was no CUDA context") && lapwing_gpu_count(NULL) ? 0 : 1);
    }
    int status = -1;
    waitpid(child, &status, 0);
    check(status == 0, "a forked child sees the GPUs, and its range reaches the driver");
}

static void check_identity(void)
{
    int count = lapwing_gpu_count(NULL);
    check_near("visible GPUs, against CUDA", count, load_device_count(), 0);
    for (int device = 0; device < count && device < load_device_count(); device++) {
        unsigned char bytes[16];
        load_device_uuid(device, bytes);
        char uuid[48] = "GPU";
        for (size_t i = 0, at = 3; i < sizeof bytes; i++) {
            bool dash = i == 0 || i == 4 || i == 6 || i == 8 || i == 10;
            at += (size_t)snprintf(uuid + at, sizeof uuid - at, dash ? "-%02x" : "%02x", bytes[i]);
        }
        lapwing_gpu_reading gpu = read_gpu(device);
        check(strcmp(uuid, gpu.uuid) == 0, "the UUID is that of CUDA's device of the same number");
        check_near("index", gpu.index, smi(&gpu, "index"), 0);
        const char *name = smi_text(&gpu, "name");
        check(name && strcmp(name, gpu.name) == 0, "the name is nvidia-smi's");
    }
}

static void check_memory(void)
{
    lapwing_gpu_reading before = read_gpu(0);
    load_allocate((size_t)ALLOCATION_MIB << 20);
    lapwing_gpu_reading gpu = read_gpu(0);
    check_near("total MiB", mebibytes(gpu.total_bytes), smi(&gpu, "memory.total"), 2);
    check_near("free MiB", mebibytes(gpu.free_bytes), smi(&gpu, "memory.free"), SLACK_MIB);
    check_near("used MiB", mebibytes(gpu.used_bytes), smi(&gpu, "memory.used"), SLACK_MIB);
    check_near("reserved MiB", mebibytes(gpu.reserved_bytes), smi(&gpu, "memory.reserved"), 2);
    check_near("growth of used MiB", mebibytes(gpu.used_bytes) - mebibytes(before.used_bytes),
               gpu.memory_unknown ? NAN : ALLOCATION_MIB, SLACK_MIB);
    if (gpu.process_unknown)
        printf("skipped this process's memory: %s\n", gpu.process_unknown);
    else
        check_near("growth of this process's MiB",
                   mebibytes(gpu.process_bytes) - mebibytes(before.process_bytes), ALLOCATION_MIB,
                   SLACK_MIB);
}

static void pause_for(double seconds)
{
    usleep((useconds_t)(seconds * 1e6));
}

static void check_busy_kernel(void)
{
    load_spin(load_seconds);
    pause_for(load_seconds * 0.35); /* For the driver's averages to fill. */
    lapwing_gpu_reading first = read_gpu(0);
    int64_t from = lapwing_now_ns();
    pause_for(load_seconds * 0.3);
    lapwing_gpu_reading gpu = read_gpu(0);
    double seconds = (double)(lapwing_now_ns() - from) / 1e9;
    double watts = smi(&gpu, "power.draw");
    check_near("utilization", gpu.utilization, smi(&gpu, "utilization.gpu") / 100, 0.15);
    check_near("utilization of a busy card", gpu.utilization, gpu.utilization_unknown ? NAN : 1,
               0.15);
    check_near("watts", gpu.power_watts, watts, watts * 0.25);
    check_near("joules a second", (gpu.energy_joules - first.energy_joules) / seconds,
               gpu.energy_unknown ? NAN : watts, watts * 0.35);
    load_wait();
}

static pthread_barrier_t turn;

static void *outlast_the_first_range(void *unused)
{
    LAPWING_GPU_RANGE("on a thread with no context", NULL);
    pthread_barrier_wait(&turn);
    pthread_barrier_wait(&turn);
    return unused;
}

static void check_ranges(void)
{
    pthread_t thread;
    pthread_barrier_init(&turn, NULL, 2);
    {
        LAPWING_GPU_RANGE("outer", "one kernel");
        LAPWING_GPU_RANGE("inner", NULL);
        load_spin(0.01);
        load_wait();
        if (pthread_create(&thread, NULL, outlast_the_first_range, NULL) != 0)
            errx(2, "no thread could be started");
        pthread_barrier_wait(&turn);
    }
    pthread_barrier_wait(&turn);
    pthread_join(thread, NULL);
    check(own_report_has("\"inner\"") && !own_report_has("gpu_profiler"),
          "the driver accepts the profiler's start, and its stop from another thread");
}

static void run_load(void)
{
    load_begin();
    load_allocate((size_t)ALLOCATION_MIB << 20);
    load_spin(load_seconds);
    load_wait();
}

static void check_launcher(char *lapwing, char *self)
{
    lapwing_gpu_reading idle = read_gpu(0);
    char seconds[32];
    snprintf(seconds, sizeof seconds, "%f", load_seconds);
    fflush(stdout);
    char *run[] = {lapwing, "run", "-o", "recording", "--", self, "--load", seconds, NULL};
    check(output_of(run) != NULL, "lapwing run starts a CUDA program");
    char *report = output_of((char *[]){lapwing, "report", "recording", "--format", "json", NULL});
    const char *gpus = report ? strstr(report, "\"gpus\"") : NULL;
    const char *gpu = gpus ? strstr(gpus, idle.uuid) : NULL;
    check(gpu != NULL, "its report has the card");
    /* The program's context takes up to a gibibyte more. */
    check_near("its peak MiB, above the idle card's",
               json_number(gpu, "\"peak_memory_bytes\"") / MIB - mebibytes(idle.used_bytes),
               idle.memory_unknown ? NAN : ALLOCATION_MIB + 512, 512);
    check_near("its peak utilization", json_number(gpu, "\"peak_utilization\""),
               idle.utilization_unknown ? NAN : 1, 0.15);
}

int main(int argc, char **argv)
{
    if (argc < 2)
        errx(2, "usage: hardware LAPWING_COMMAND [SECONDS_OF_LOAD]");
    if (argc > 2)
        load_seconds = strtod(argv[2], NULL);
    if (strcmp(argv[1], "--load") == 0) {
        run_load();
        return 0;
    }
    const char *why_none;
    if (lapwing_gpu_count(&why_none) == 0)
        errx(2, "nothing was checked, because there is no GPU: %s", why_none);
    if (strncmp(read_gpu(0).uuid, "MIG-", 4) == 0)
        errx(2, "nothing was checked: nvidia-smi has no such figures for a MIG instance. "
                "Name a whole card in CUDA_VISIBLE_DEVICES");
    check_range_without_context();
    check_launcher(argv[1], argv[0]);
    check_identity();
    load_begin();
    check_memory();
    check_busy_kernel();
    check_ranges();
    printf("%d failed\n", failures);
    return failures ? 1 : 0;
}
