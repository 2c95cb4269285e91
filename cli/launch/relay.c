#include "cli/launch/relay.h"

#include "os/others.h"

#include <errno.h>
#include <poll.h>
#include <sys/signalfd.h>
#include <unistd.h>

/* `timeout` signals us and then the group, and a service manager each process in turn. So a signal
 * is held until its sender has come to rest, within these limits. */
enum {
    SHORTEST_HOLD_NS = 5000000,
    LONGEST_HOLD_NS = 100000000,
    HOLD_POLL_MS = 2
};

int cli_relay_open(struct cli_relay *relay, const struct cli_signals *signals, pid_t child)
{
    int descriptor = signalfd(-1, &signals->awaited, SFD_CLOEXEC | SFD_NONBLOCK);
    if (descriptor < 0)
        return errno;
    *relay = (struct cli_relay){
        .child = child, .descriptor = descriptor, .witness = cli_witness_start()};
    return 0;
}

void cli_relay_close(struct cli_relay *relay)
{
    cli_witness_stop(&relay->witness);
    close(relay->descriptor);
}

static bool leads_group(pid_t pid)
{
    return getpgid(pid) == pid;
}

/* A child that has left our group missed the signal. In our place as the group's leader, it would
 * have kept that group. */
static void pass_from_group(pid_t child, int number)
{
    if (getpgid(child) != getpgrp())
        kill(leads_group(getpid()) && leads_group(child) ? -child : child, number);
}

/* A hang-up goes to a session's leader alone. */
static bool is_from_terminal(int number)
{
    return number == SIGINT || number == SIGQUIT || number == SIGWINCH ||
           (number == SIGHUP && getsid(0) != getpid());
}

static void add_copy(struct cli_copies *copies, pid_t sender)
{
    if (copies->count++ == 0)
        copies->since_ns = lw_os_monotonic_ns();
    copies->sender = sender;
}

/* The witness reports only what kill(2) sent. SIGXCPU from the kernel is about our own limit. */
static void take(struct cli_relay *relay, const struct signalfd_siginfo *info)
{
    int number = (int)info->ssi_signo;
    if (number == SIGCHLD || (pid_t)info->ssi_pid == relay->child)
        return;
    if (info->ssi_code == SI_USER) {
        add_copy(&relay->held[number], (pid_t)info->ssi_pid);
    } else if (info->ssi_code == SI_QUEUE) {
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        sigqueue(relay->child, number,
                 (union sigval){.sival_ptr = (void *)(uintptr_t)info->ssi_ptr});
    } else if (info->ssi_code == SI_KERNEL && is_from_terminal(number)) {
        if (leads_group(getpid()))
            pass_from_group(relay->child, number);
    } else if (number != SIGXCPU) {
        kill(relay->child, number);
    }
}

static void read_signals(struct cli_relay *relay)
{
    int64_t now_ns = lw_os_monotonic_ns();
    for (int number = 1; number < NSIG; number++)
        if (now_ns - relay->witnessed[number].since_ns > LONGEST_HOLD_NS)
            relay->witnessed[number].count = 0;
    for (struct cli_witness_report report; cli_witness_next(&relay->witness, &report);)
        if (report.signal > 0 && report.signal < NSIG && report.sender != relay->child)
            add_copy(&relay->witnessed[report.signal], report.sender);
    for (struct signalfd_siginfo info; read(relay->descriptor, &info, sizeof info) == sizeof info;)
        take(relay, &info);
}

/* Real-time signals are counted. The copies of any other merge, as they do in the kernel. */
static void drop_witnessed(struct cli_relay *relay, int number)
{
    unsigned *held = &relay->held[number].count, *witnessed = &relay->witnessed[number].count;
    while (*held && *witnessed) {
        *held = number >= SIGRTMIN ? *held - 1 : 0;
        *witnessed = number >= SIGRTMIN ? *witnessed - 1 : 0;
        pass_from_group(relay->child, number);
    }
}

/* 0 if none is held. */
static int oldest_held(const struct cli_relay *relay)
{
    int oldest = 0;
    for (int number = 1; number < NSIG; number++)
        if (relay->held[number].count &&
            (!oldest || relay->held[number].since_ns < relay->held[oldest].since_ns))
            oldest = number;
    return oldest;
}

/* A sender in another pid namespace is 0. */
static bool is_due(const struct cli_copies *held)
{
    int64_t held_ns = lw_os_monotonic_ns() - held->since_ns;
    struct lw_os_other sender;
    return held_ns >= LONGEST_HOLD_NS ||
           (held_ns >= SHORTEST_HOLD_NS &&
            !(held->sender && lw_os_other_read(held->sender, &sender) && sender.is_running));
}

/* Copies that come while the witness answers must wait for its next answer. */
void cli_relay_step(struct cli_relay *relay)
{
    int oldest = oldest_held(relay);
    struct pollfd sources[] = {{relay->descriptor, POLLIN, 0}, {relay->witness.channel, POLLIN, 0}};
    poll(sources, 2, oldest ? HOLD_POLL_MS : -1);
    struct cli_copies *held = &relay->held[oldest];
    unsigned due = oldest && is_due(held) ? held->count : 0;
    if (due)
        cli_witness_ask(&relay->witness);
    read_signals(relay);
    unsigned later = held->count - due;
    for (int number = 1; number < NSIG; number++)
        drop_witnessed(relay, number);
    if (!due)
        return;
    for (; held->count > later; held->count--)
        kill(relay->child, oldest);
    held->since_ns = lw_os_monotonic_ns();
}
