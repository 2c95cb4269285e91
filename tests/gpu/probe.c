/* Drives the GPU code for tests/cli/test_gpu.py. Each argument is a step, run in order:
 *
 *   read                  prints the visible GPUs as a line of JSON
 *   load=TEXT, own=TEXT   writes the stand-in's load; `own` puts this process's pid first
 *   open=MASK, sample, poll, close, reset, memory, sleep=MILLISECONDS
 *   fork                  the child does the remaining steps, and the parent waits
 *   context[=LETTER]      gives this thread a CUDA context
 *   range=NAME,INFO ... ) opens a range around the steps up to its ")"
 *   make=FILE, remove=FILE, await=FILE
 *   children              prints whether it has a child, or has had a SIGCHLD
 *   reuse                 points every descriptor above the standard ones at the file `reused`
 *   say=TEXT, handover, stress, resample (until it gets one) */
#include "monitor/gpu.h"
#include "os/os.h"

#include <lapwing/lapwing.h>

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static struct lw_gpus *gpus;

static void print_figure(const char *key, double value, bool known, const char *unknown)
{
    if (known == (unknown != NULL))
        errx(1, "%s and its reason disagree", key);
    if (known)
        printf(", \"%s\": %.17g", key, value);
    else
        printf(", \"%s\": \"%s\"", key, unknown);
}

static void print_bytes(const char *key, int64_t bytes, const char *unknown)
{
    print_figure(key, (double)bytes / (1 << 20), bytes != LAPWING_UNKNOWN, unknown);
}

static void print_real(const char *key, double value, const char *unknown)
{
    print_figure(key, value, !isnan(value), unknown);
}

static void print_gpu(const lapwing_gpu_reading *gpu)
{
    printf("{\"index\": %d, \"uuid\": \"%s\", \"name\": \"%s\"", gpu->index, gpu->uuid, gpu->name);
    print_bytes("total", gpu->total_bytes, gpu->memory_unknown);
    print_bytes("free", gpu->free_bytes, gpu->memory_unknown);
    print_bytes("used", gpu->used_bytes, gpu->memory_unknown);
    print_bytes("reserved", gpu->reserved_bytes, gpu->reserved_unknown);
    print_bytes("own", gpu->process_bytes, gpu->process_unknown);
    print_real("busy", gpu->utilization, gpu->utilization_unknown);
    print_real("memory_busy", gpu->memory_utilization, gpu->utilization_unknown);
    print_real("watts", gpu->power_watts, gpu->power_unknown);
    print_real("joules", gpu->energy_joules, gpu->energy_unknown);
    printf("}");
}

static void print_gpus(void)
{
    const char *why_none = "";
    lapwing_gpu_reading gpu = LAPWING_INIT(lapwing_gpu_reading);
    lapwing_gpu_reading unsized = {0};
    errno = EDOM;
    int count = lapwing_gpu_count(&why_none);
    if (lapwing_gpu_read(count, &gpu) != LAPWING_ERROR_NOT_FOUND || errno != EDOM ||
        lapwing_gpu_read(-1, &gpu) != LAPWING_ERROR_ARGUMENT ||
        lapwing_gpu_read(0, NULL) != LAPWING_ERROR_ARGUMENT ||
        lapwing_gpu_read(0, &unsized) != LAPWING_ERROR_ARGUMENT || !why_none == !count)
        errx(1, "a call broke its contract");
    if (why_none)
        printf("\"%s\"\n", why_none);
    for (int device = 0; device < count && lapwing_gpu_read(device, &gpu) == 0; device++) {
        printf(device ? ", " : "[");
        print_gpu(&gpu);
        printf(device == count - 1 ? "]\n" : "");
    }
}

static void write_load(bool own, const char *text)
{
    const char *path = getenv("STANDIN_LOAD");
    FILE *file = fopen("load.part", "we");
    if (!path || !file)
        errx(1, "STANDIN_LOAD cannot be written");
    if (own)
        fprintf(file, "%d ", getpid());
    fputs(text, file);
    fclose(file);
    rename("load.part", path);
}

static void take_context(const char *letter)
{
    static char contexts[] = "abc";
    void *cuda = lw_os_library_load("libcuda.so.1");
    int (*push)(void *) = (int (*)(void *))lw_os_library_find(cuda, "cuCtxPushCurrent_v2");
    push(strchr(contexts, *letter ? *letter : 'a'));
}

static void wait_for(pid_t child)
{
    int status = -1;
    if (waitpid(child, &status, 0) != child || status != 0)
        errx(1, "a child failed");
}

static pthread_barrier_t turn;

static void *hold_range(void *unused)
{
    LAPWING_GPU_RANGE("second", NULL);
    pthread_barrier_wait(&turn);
    pthread_barrier_wait(&turn);
    puts("the second ends");
    return unused;
}

/* The range that ends last is on a thread with no context. */
static void hand_over(void)
{
    pthread_t thread;
    pthread_barrier_init(&turn, NULL, 2);
    {
        LAPWING_GPU_RANGE("first", NULL);
        pthread_create(&thread, NULL, hold_range, NULL);
        pthread_barrier_wait(&turn);
    }
    pthread_barrier_wait(&turn);
    pthread_join(thread, NULL);
}

static void use_everything(void)
{
    int64_t pid = getpid();
    LAPWING_GPU_RANGE("outer", "info");
    LAPWING_GPU_RANGE("inner", NULL);
    struct lw_gpus *own = lw_gpus_open(LW_GPUS_ALL);
    if (!lw_gpus_poll(own, &pid, 1, true) || lw_gpus_latest(own, 0)->memory_unknown)
        errx(1, "a sample failed");
    lw_gpus_close(own);
}

/* The forks come between the two waits. TSan in a child would wait forever for a dlopen that was
 * under way, and takes a thread that has ended for a leak. */
static void *repeat(void *around_forks)
{
    take_context("");
    pthread_barrier_wait(around_forks);
    for (int i = 0; i < 300; i++)
        use_everything();
    pthread_barrier_wait(around_forks);
    return NULL;
}

/* ASan's allocator is not safe in the child of a threaded process. */
static void fork_and_use(void)
{
    pid_t child = fork();
    if (child == 0) {
#ifndef __SANITIZE_ADDRESS__
        use_everything();
#endif
        _exit(0);
    }
    wait_for(child);
}

static void stress(void)
{
    pthread_t threads[4];
    pthread_barrier_t around_forks;
    pthread_barrier_init(&around_forks, NULL, 5);
    use_everything();
    for (size_t i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, repeat, &around_forks);
    pthread_barrier_wait(&around_forks);
    for (int i = 0; i < 10; i++) {
        fork_and_use();
        lapwing_reset();
    }
    pthread_barrier_wait(&around_forks);
    for (size_t i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
    pthread_barrier_destroy(&around_forks);
}

static void continue_in_child(void)
{
    pid_t child = fork();
    if (child == 0)
        return;
    wait_for(child);
    _exit(0);
}

static void print_children(void)
{
    sigset_t pending;
    sigpending(&pending);
    bool has_child = waitpid(-1, NULL, WNOHANG | (int)__WALL) >= 0;
    puts(has_child || sigismember(&pending, SIGCHLD) ? "a child" : "no child");
}

static void reuse_descriptors(void)
{
    int file = open("reused", O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    for (int number = STDERR_FILENO + 1; number < 32; number++)
        dup2(file, number);
}

static void resample(void)
{
    int64_t pid = getpid();
    while (!lw_gpus_poll(gpus, &pid, 1, false))
        usleep(1000);
}

static bool run_file_step(const char *step, const char *path)
{
    if (strcmp(step, "make") == 0)
        close(open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
    else if (strcmp(step, "remove") == 0)
        unlink(path);
    else if (strcmp(step, "await") == 0)
        while (access(path, F_OK) != 0)
            usleep(1000);
    else
        return false;
    return true;
}

static bool run_sampler_step(const char *step, const char *value)
{
    int64_t pid = getpid();
    if (strcmp(step, "open") == 0)
        gpus = lw_gpus_open(strtoull(value, NULL, 0));
    else if (strcmp(step, "sample") == 0)
        lw_gpus_poll(gpus, &pid, 1, true);
    else if (strcmp(step, "poll") == 0)
        puts(lw_gpus_poll(gpus, &pid, 1, false) ? "true" : "false");
    else if (strcmp(step, "close") == 0)
        lw_gpus_close(gpus);
    else if (strcmp(step, "memory") == 0)
        printf("%" PRId64 "\n", lw_gpu_memory_of(&pid, 1, NULL));
    else
        return false;
    return true;
}

static void run_step(const char *step, const char *value)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } plain[] = {{"read", print_gpus},         {"reset", lapwing_reset},
                 {"fork", continue_in_child},  {"children", print_children},
                 {"reuse", reuse_descriptors}, {"resample", resample},
                 {"handover", hand_over},      {"stress", stress}};
    for (size_t i = 0; i < sizeof plain / sizeof *plain; i++)
        if (strcmp(step, plain[i].name) == 0) {
            plain[i].run();
            return;
        }
    if (strcmp(step, "load") == 0 || strcmp(step, "own") == 0)
        write_load(step[0] == 'o', value);
    else if (strcmp(step, "sleep") == 0)
        usleep((useconds_t)strtoul(value, NULL, 10) * 1000);
    else if (strcmp(step, "say") == 0)
        puts(value);
    else if (strcmp(step, "context") == 0)
        take_context(value);
    else if (!run_sampler_step(step, value) && !run_file_step(step, value))
        errx(1, "unknown step %s", step);
}

/* Returns the ")" that ended them, or the end. */
static char **run_steps(char **steps) /* NOLINT(misc-no-recursion) */
{
    for (; *steps && strcmp(*steps, ")") != 0; steps++) {
        char *value = *steps;
        const char *step = strsep(&value, "=");
        if (strcmp(step, "range") != 0) {
            run_step(step, value ? value : "");
            continue;
        }
        const char *name = strsep(&value, ",");
        LAPWING_GPU_RANGE(name, value);
        steps = run_steps(steps + 1);
        if (!*steps)
            break;
    }
    return steps;
}

int main(int argc, char **argv)
{
    sigset_t child_ended;
    sigemptyset(&child_ended);
    sigaddset(&child_ended, SIGCHLD);
    sigprocmask(SIG_BLOCK, &child_ended, NULL);
    setvbuf(stdout, NULL, _IOLBF, 0);
    if (argc > 1)
        run_steps(argv + 1);
    return 0;
}
