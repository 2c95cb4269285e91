/* Each argument is a step, and they run in order. After "fork" a child takes the steps up to
 * "join", and its parent waits for it. */
#include <lapwing/lapwing.h>

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static void spin(void)
{
    for (clock_t until = clock() + CLOCKS_PER_SEC / 5; clock() < until;) {
    }
}

static void record(void)
{
    LAPWING_SCOPE("work");
}

static void hold(void)
{
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE;
    if (mmap(NULL, 32 << 20, PROT_READ | PROT_WRITE, flags, -1, 0) == MAP_FAILED)
        abort();
}

/* Prints its pid, and waits for a line. */
static void pause_for_test(void)
{
    char line;
    dprintf(STDOUT_FILENO, "%d\n", getpid());
    if (read(STDIN_FILENO, &line, 1) < 0)
        abort();
}

static void take(const char *step)
{
    if (strcmp(step, "spin") == 0)
        spin();
    else if (strcmp(step, "record") == 0)
        record();
    else if (strcmp(step, "open") == 0)
        LAPWING_BEGIN("unfinished");
    else if (strcmp(step, "hold") == 0)
        hold();
    else if (strcmp(step, "pause") == 0)
        pause_for_test();
    else if (strcmp(step, "ignore") == 0)
        signal(SIGCHLD, SIG_IGN);
    else if (strcmp(step, "nowait") == 0)
        sigaction(SIGCHLD, &(struct sigaction){.sa_flags = SA_NOCLDWAIT}, NULL);
    else if (strcmp(step, "kill") == 0)
        raise(SIGKILL);
    else if (strcmp(step, "join") == 0)
        _exit(0);
    else
        abort();
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "fork") != 0) {
            take(argv[i]);
        } else if (fork() != 0) {
            wait(NULL);
            while (i < argc && strcmp(argv[i], "join") != 0)
                i++;
        }
    }
    return 0;
}
