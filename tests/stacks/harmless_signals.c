/* Masks and actions read back as they were set, and the program gets exactly its own signals. */
#include "harmless.h"

#include <pthread.h>
#include <setjmp.h>
#include <sys/signalfd.h>

static _Thread_local volatile sig_atomic_t expected, received;
static sigjmp_buf way_out;

static sigset_t mask_of(int number)
{
    sigset_t mask;
    sigemptyset(&mask);
    if (number)
        sigaddset(&mask, number);
    return mask;
}

static void set_action(int number, struct sigaction action)
{
    const int flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK | SA_NODEFER;
    struct sigaction shown;
    CHECK(sigaction(number, &action, NULL) == 0);
    work();
    CHECK(sigaction(number, NULL, &shown) == 0 && shown.sa_handler == action.sa_handler);
    CHECK((shown.sa_flags & flags) == action.sa_flags);
    CHECK(is_same_mask(&shown.sa_mask, &action.sa_mask));
}

static void *check_inherited(void *mask)
{
    work();
    CHECK(has_mask(mask));
    return NULL;
}

static void check_in_handler(int number)
{
    sigset_t mask = mask_of(number);
    sigaddset(&mask, SIGHUP);
    work();
    CHECK(has_mask(&mask));
    received++;
}

/* Its return undoes this. */
static void block_in_handler(int number)
{
    (void)number;
    sigset_t all;
    sigfillset(&all);
    CHECK(pthread_sigmask(SIG_BLOCK, &all, NULL) == 0);
    work();
}

static void jump_out(int number)
{
    work();
    siglongjmp(way_out, number);
}

void check_masks(void)
{
    sigset_t masks[] = {mask_of(0), mask_of(SIGURG), mask_of(SIGUSR1), mask_of(0)}, before, pending;
    const sigset_t none = mask_of(0);
    sigfillset(&masks[0]);
    for (size_t i = 0; i < sizeof masks / sizeof *masks; i++) {
        CHECK(pthread_sigmask(SIG_SETMASK, &masks[i], &before) == 0);
        CHECK(is_same_mask(&before, i ? &masks[i - 1] : &none));
        pthread_t thread;
        CHECK(pthread_create(&thread, NULL, check_inherited, &masks[i]) == 0);
        check_inherited(&masks[i]);
        CHECK(pthread_join(thread, NULL) == 0);
        CHECK(sigpending(&pending) == 0 && !sigismember(&pending, SIGURG));
    }
    received = 0;
    set_action(SIGUSR1, (struct sigaction){.sa_handler = SIG_IGN, .sa_flags = SA_ONSTACK});
    set_action(SIGUSR1,
               (struct sigaction){.sa_handler = check_in_handler, .sa_mask = mask_of(SIGHUP)});
    CHECK(raise(SIGUSR1) == 0 && received == 1);
    set_action(SIGUSR1, (struct sigaction){.sa_handler = block_in_handler});
    for (size_t i = 0; i < 2; i++) {
        const sigset_t outside = mask_of(i ? 0 : SIGURG);
        CHECK(pthread_sigmask(SIG_SETMASK, &outside, NULL) == 0 && raise(SIGUSR1) == 0);
        CHECK(has_mask(&outside));
    }
    set_action(SIGUSR1, (struct sigaction){.sa_handler = jump_out, .sa_mask = masks[0]});
    if (!sigsetjmp(way_out, 1))
        raise(SIGUSR1);
    CHECK(has_mask(&none));
    set_action(SIGUSR1, (struct sigaction){.sa_handler = SIG_DFL});
}

static void count_urgent(int number, siginfo_t *info, void *context)
{
    (void)context;
    CHECK(number == SIGURG && info->si_code == SI_TKILL && info->si_pid == getpid());
    CHECK(++received == expected);
    work();
}

static void check_taking_blocked_signal(void)
{
    const sigset_t urgent = mask_of(SIGURG);
    siginfo_t info;
    int number, source = signalfd(-1, &urgent, SFD_NONBLOCK | SFD_CLOEXEC);
    struct signalfd_siginfo taken[2];
    work();
    CHECK(sigtimedwait(&urgent, &info, &(struct timespec){.tv_nsec = 1000}) == -1);
    CHECK(errno == EAGAIN && raise(SIGURG) == 0);
    work();
    CHECK(sigwait(&urgent, &number) == 0 && number == SIGURG && raise(SIGURG) == 0);
    work();
    CHECK(sigwaitinfo(&urgent, &info) == SIGURG && info.si_pid == getpid() && raise(SIGURG) == 0);
    work();
    CHECK(read(source, taken, sizeof taken) == sizeof *taken && taken->ssi_code == SI_TKILL);
    work();
    CHECK(read(source, taken, sizeof taken) == -1 && errno == EAGAIN && close(source) == 0);
}

void check_own_urgent_signal(void)
{
    const sigset_t urgent = mask_of(SIGURG), none = mask_of(0);
    sigset_t pending;
    received = expected = 0;
    set_action(SIGURG, (struct sigaction){.sa_sigaction = count_urgent, .sa_flags = SA_SIGINFO});
    while (expected < 3) {
        expected++;
        CHECK(raise(SIGURG) == 0 && received == expected);
        work();
    }

    CHECK(pthread_sigmask(SIG_BLOCK, &urgent, NULL) == 0);
    work();
    CHECK(sigpending(&pending) == 0 && !sigismember(&pending, SIGURG) && raise(SIGURG) == 0);
    work();
    CHECK(sigpending(&pending) == 0 && sigismember(&pending, SIGURG));
    expected++;
    CHECK(sigsuspend(&none) == -1 && errno == EINTR && received == expected);
    CHECK(has_mask(&urgent));
    check_taking_blocked_signal();
    CHECK(raise(SIGURG) == 0);
    work();
    expected++;
    CHECK(pthread_sigmask(SIG_UNBLOCK, &urgent, NULL) == 0 && received == expected);

    CHECK(signal(SIGURG, SIG_IGN) != SIG_ERR && raise(SIGURG) == 0);
    work();
    CHECK(signal(SIGURG, SIG_DFL) == SIG_IGN && raise(SIGURG) == 0 && received == expected);
}

/* Each is raised some microseconds before a tick, and so may meet the signal of a sample. */
void check_urgent_signals_on_tick(void)
{
    const sigset_t urgent = mask_of(SIGURG);
    struct timespec tick;
    /* A handler, even for a moment, turns off the perf events that could take the first one. */
    set_action(SIGURG, (struct sigaction){.sa_handler = jump_out});
    set_action(SIGURG, (struct sigaction){.sa_handler = SIG_DFL});
    CHECK(clock_getres(CLOCK_MONOTONIC_COARSE, &tick) == 0);
    for (int64_t early_ns = 0; early_ns < 40000; early_ns += 500) {
        CHECK(pthread_sigmask(SIG_BLOCK, &urgent, NULL) == 0);
        spin_past_tick(tick.tv_nsec - early_ns);
        CHECK(raise(SIGURG) == 0 && sigtimedwait(&urgent, NULL, &(struct timespec){0}) == SIGURG);
        CHECK(pthread_sigmask(SIG_UNBLOCK, &urgent, NULL) == 0);
    }
}
