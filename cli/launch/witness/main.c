/* Stands in the command's process group, and tells the launcher of each signal that it gets.
 * It is a program of its own so that pkill, killall and pidof do not take it for `lapwing`.
 * It starts with every signal blocked, and ends with the channel that is its standard input. */
#include "cli/launch/witness/protocol.h"

#include <poll.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <unistd.h>

static void tell(struct cli_witness_report report)
{
    send(STDIN_FILENO, &report, sizeof report, MSG_NOSIGNAL);
}

static void tell_pending(int signals)
{
    for (struct signalfd_siginfo info; read(signals, &info, sizeof info) == sizeof info;)
        if (info.ssi_code == SI_USER)
            tell((struct cli_witness_report){(int)info.ssi_signo, (pid_t)info.ssi_pid});
}

int main(void)
{
    sigset_t all;
    sigfillset(&all);
    int signals = signalfd(-1, &all, SFD_NONBLOCK);
    if (signals < 0)
        return 1;
    for (;;) {
        struct pollfd sources[] = {{STDIN_FILENO, POLLIN, 0}, {signals, POLLIN, 0}};
        poll(sources, 2, -1);
        char question;
        if (sources[0].revents && recv(STDIN_FILENO, &question, 1, 0) != 1)
            return 0;
        tell_pending(signals);
        if (sources[0].revents)
            tell((struct cli_witness_report){0});
    }
}
