/* Answers each line of input with how many signals it has had, and the last one's value. It does
 * not use Lapwing. It spins, since two copies of a signal merge unless the first is taken at once.
 * With an argument it leads a process group of its own. */
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static volatile sig_atomic_t count, value;

static void note(int number, siginfo_t *info, void *context)
{
    (void)number, (void)context;
    value = info->si_code == SI_QUEUE ? info->si_value.sival_int : 0;
    count++;
}

int main(int argc, char **argv)
{
    const int numbers[] = {SIGHUP, SIGINT, SIGTERM, SIGUSR1, SIGPWR, SIGRTMIN};
    struct sigaction action = {.sa_sigaction = note, .sa_flags = SA_SIGINFO | SA_RESTART};
    sigfillset(&action.sa_mask);
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        sigaction(numbers[i], &action, NULL);
    if (argv[argc > 0])
        setpgid(0, 0);
    dprintf(STDOUT_FILENO, "%d\n", getpid());
    for (char line[64];;) {
        if (poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, 0) <= 0)
            continue;
        if (read(STDIN_FILENO, line, sizeof line) <= 0)
            return 0;
        dprintf(STDOUT_FILENO, "had %d %d\n", count, value);
    }
}
