/* A new program inherits that a signal is blocked or ignored. So while one is being started, the
 * kernel is told what the program asked for ours. */
#include "adapters/stacks/agent.h"

#include <errno.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

struct handover {
    bool has_blocked, has_ignored;
};

static struct handover hand_over(void)
{
    return (struct handover){agent_block_for_exec(), agent_ignore_for_exec()};
}

static void take_back(struct handover handover)
{
    int saved_errno = errno;
    if (handover.has_ignored)
        agent_handle_after_exec();
    if (handover.has_blocked)
        agent_unblock_after_exec();
    errno = saved_errno;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): a type cannot have them. */
#define WRAP(type, name, parameters, arguments)   \
    AGENT_EXPORT type name parameters             \
    {                                             \
        struct handover handover = hand_over();   \
        type result = AGENT_NEXT(name) arguments; \
        take_back(handover);                      \
        return result;                            \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

#define SPAWN_PARAMETERS                                                       \
    (pid_t * pid, const char *path, const posix_spawn_file_actions_t *actions, \
     const posix_spawnattr_t *attributes, char *const words[], char *const settings[])

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
WRAP(int, execve, (const char *path, char *const words[], char *const settings[]),
     (path, words, settings))
WRAP(int, execvpe, (const char *name, char *const words[], char *const settings[]),
     (name, words, settings))
WRAP(int, execv, (const char *path, char *const words[]), (path, words))
WRAP(int, execvp, (const char *name, char *const words[]), (name, words))
WRAP(int, fexecve, (int file, char *const words[], char *const settings[]), (file, words, settings))
WRAP(int, posix_spawn, SPAWN_PARAMETERS, (pid, path, actions, attributes, words, settings))
WRAP(int, posix_spawnp, SPAWN_PARAMETERS, (pid, path, actions, attributes, words, settings))
WRAP(int, system, (const char *command), (command))
WRAP(FILE *, popen, (const char *command, const char *mode), (command, mode))

enum listed_form {
    BY_PATH,
    BY_SEARCH,
    WITH_SETTINGS
};

static int exec_listed(enum listed_form form, const char *path, const char *first, va_list rest)
{
    va_list counting;
    va_copy(counting, rest);
    size_t count = 1;
    for (const char *word = first; word; word = va_arg(counting, const char *))
        count++;
    va_end(counting);
    char *words[count];
    words[0] = (char *)first;
    for (size_t i = 1; i < count; i++)
        words[i] = va_arg(rest, char *);
    if (form == WITH_SETTINGS)
        return execve(path, words, va_arg(rest, char *const *));
    return form == BY_SEARCH ? execvp(path, words) : execv(path, words);
}

#define WRAP_LISTED(name, form)                                     \
    AGENT_EXPORT int name(const char *path, const char *first, ...) \
    {                                                               \
        va_list rest;                                               \
        va_start(rest, first);                                      \
        int result = exec_listed(form, path, first, rest);          \
        va_end(rest);                                               \
        return result;                                              \
    }

WRAP_LISTED(execl, BY_PATH)
WRAP_LISTED(execlp, BY_SEARCH)
WRAP_LISTED(execle, WITH_SETTINGS)
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
