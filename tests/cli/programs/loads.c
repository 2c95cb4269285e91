/* Known loads for a launcher to measure. It does not use Lapwing.
 * Each argument is a step, such as "hold=64", and they run in order. Sizes are in MiB. */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static char *held;
static size_t held_bytes;
static char **rest;

static void hold(long mebibytes, int sharing)
{
    held_bytes = (size_t)mebibytes << 20;
    held = mmap(NULL, held_bytes, PROT_READ | PROT_WRITE, sharing | MAP_ANONYMOUS, -1, 0);
    memset(held, 1, held_bytes);
}

static void spin(long milliseconds)
{
    for (clock_t until = clock() + milliseconds * 1000; clock() < until;) {
    }
}

/* The parent waits for them and exits. They go on with the next step. */
static void start_workers(long count, int one_at_a_time)
{
    for (long i = 0; i < count; i++) {
        if (fork() == 0)
            return;
        if (one_at_a_time)
            wait(NULL);
    }
    while (wait(NULL) > 0) {
    }
    exit(0);
}

static void write_file(long mebibytes)
{
    static char block[1 << 20];
    int file = open("written", O_WRONLY | O_CREAT | O_TRUNC, 0600);
    while (mebibytes-- > 0 && write(file, block, sizeof block) > 0) {
    }
    fsync(file);
    close(file);
}

static void borrow_memory(long milliseconds)
{
    struct timespec pause = {0, milliseconds * 1000000};
    /* NOLINTBEGIN(clang-analyzer-*): lingering in the parent's memory is the point. */
    if (vfork() == 0) {
        nanosleep(&pause, NULL);
        _exit(0);
    }
    /* NOLINTEND(clang-analyzer-*) */
    wait(NULL);
}

static void *run_steps(void *unused);

static void hand_over_to_thread(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, run_steps, NULL);
    pthread_exit(NULL);
}

static void run_step(const char *step, const char *value)
{
    long number = strtol(value, NULL, 10);
    if (strcmp(step, "hold") == 0)
        hold(number, MAP_PRIVATE);
    else if (strcmp(step, "share") == 0)
        hold(number, MAP_SHARED);
    else if (strcmp(step, "touch") == 0)
        memset(held, 2, held_bytes);
    else if (strcmp(step, "free") == 0)
        munmap(held, held_bytes);
    else if (strcmp(step, "spin") == 0)
        spin(number);
    else if (strcmp(step, "sleep") == 0)
        usleep((useconds_t)number * 1000);
    else if (strcmp(step, "workers") == 0 || strcmp(step, "serial") == 0)
        start_workers(number, step[0] == 's');
    else if (strcmp(step, "vfork") == 0)
        borrow_memory(number);
    else if (strcmp(step, "unwaited") == 0)
        signal(SIGCHLD, SIG_IGN);
    else if (strcmp(step, "thread") == 0)
        hand_over_to_thread();
    else if (strcmp(step, "name") == 0)
        prctl(PR_SET_NAME, value);
    else if (strcmp(step, "write") == 0)
        write_file(number);
    else if (strcmp(step, "exec") == 0)
        execv("/proc/self/exe", rest - 1);
    else if (strcmp(step, "say") == 0)
        dprintf(STDOUT_FILENO, "%d\n", getpid());
    else if (strcmp(step, "listen") != 0 || read(STDIN_FILENO, &number, 1) < 0)
        abort();
}

static void *run_steps(void *unused)
{
    while (*rest) {
        char copy[64];
        snprintf(copy, sizeof copy, "%s", *rest++);
        char *value = copy;
        const char *step = strsep(&value, "=");
        run_step(step, value ? value : "");
    }
    return unused;
}

int main(int argc, char **argv)
{
    rest = argv + (argc > 0);
    run_steps(NULL);
    return 0;
}
