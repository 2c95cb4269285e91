/* A child inherits what the program set, in whichever way it is started. */
#include "harmless.h"

#include <pthread.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>

enum {
    CHILD_STATUS = 7
};

/* "blocked" has every signal blocked, and "ignored" has SIGURG ignored. */
static void make_mask(const char *state, sigset_t *mask)
{
    if (strcmp(state, "blocked") == 0)
        sigfillset(mask);
    else
        sigemptyset(mask);
}

static sighandler_t urgent_action(const char *state)
{
    return strcmp(state, "ignored") == 0 ? SIG_IGN : SIG_DFL;
}

static void check_state(const char *state)
{
    sigset_t mask, pending;
    struct sigaction action;
    stack_t alternate;
    work();
    make_mask(state, &mask);
    CHECK(has_mask(&mask));
    CHECK(sigpending(&pending) == 0 && !sigismember(&pending, SIGURG));
    CHECK(sigaction(SIGURG, NULL, &action) == 0 && action.sa_handler == urgent_action(state));
    CHECK(sigaltstack(NULL, &alternate) == 0 && alternate.ss_flags == SS_DISABLE);
}

int run_as_child(const char *state, const char *descriptors)
{
    check_state(state);
    CHECK(count_descriptors() == strtol(descriptors, NULL, 10));
    return CHILD_STATUS;
}

static void check_end(pid_t child)
{
    int status;
    CHECK(child > 0 && waitpid(child, &status, 0) == child);
    CHECK(WIFEXITED(status) && WEXITSTATUS(status) == CHILD_STATUS);
}

static pid_t start_by_vfork(char **words)
{
    pid_t child = vfork(); // NOLINT(clang-analyzer-security.insecureAPI.vfork,cert-pos33-c)
    if (child == 0) {
        execv(words[0], words);
        _exit(1);
    }
    return child;
}

static void check_each_way(char *program, char *state)
{
    char *words[] = {program, "child", state, first_descriptors, NULL};
    pid_t child = fork();
    if (child == 0) {
        check_state(state);
        CHECK(execv(program, words) == 0);
    }
    check_end(child);
    child = fork();
    if (child == 0)
        CHECK(execlp(program, program, words[1], state, words[3], NULL) == 0);
    check_end(child);
    child = fork();
    if (child == 0)
        CHECK(execle(program, program, words[1], state, words[3], NULL, (char *[]){NULL}) == 0);
    check_end(child);
    CHECK(execv("/", words) == -1 && errno == EACCES);
    check_end(start_by_vfork(words));
    /* Beside other threads, this does not pass on that SIGURG is ignored. */
    words[2] = strcmp(state, "ignored") == 0 ? "plain" : state;
    CHECK(signal(SIGURG, urgent_action(words[2])) != SIG_ERR);
    CHECK(posix_spawn(&child, program, NULL, NULL, words, environ) == 0);
    check_end(child);
    CHECK(signal(SIGURG, urgent_action(state)) != SIG_ERR);
    check_state(state);
}

void check_children(char *program)
{
    char *states[] = {"blocked", "ignored", "plain"};
    for (size_t i = 0; i < sizeof states / sizeof *states; i++) {
        sigset_t mask;
        make_mask(states[i], &mask);
        CHECK(pthread_sigmask(SIG_SETMASK, &mask, NULL) == 0);
        CHECK(signal(SIGURG, urgent_action(states[i])) != SIG_ERR);
        check_each_way(program, states[i]);
    }
}
