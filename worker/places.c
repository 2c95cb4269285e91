#include "worker/places.h"

#include "worker/text.h"

#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* Where a wheel puts a worker, under its folder of packages. */
#define IN_WHEEL "/lapwing/libexec/lapwing"

/* `folder` is literal, and the rest are patterns. */
static bool try_matches(const struct places *places, const char *folder, const char *between,
                        const char *files)
{
    if (!folder || !*folder)
        return false;
    struct text pattern = {0};
    for (; *folder; folder++)
        text_add(&pattern, "%s%c", strchr("*?[\\", *folder) ? "\\" : "", *folder);
    bool is_found = false;
    for (const char *end; *files && !is_found; files = end + strspn(end, " ")) {
        end = files + strcspn(files, " ");
        struct text whole = pattern;
        text_add(&whole, "/%s%.*s", between, (int)(end - files), files);
        glob_t matches;
        if (glob(whole.bytes, 0, NULL, &matches) != 0)
            continue;
        for (size_t i = 0; i < matches.gl_pathc && !is_found; i++)
            is_found = places->try_file(matches.gl_pathv[i], places->context);
        globfree(&matches);
    }
    return is_found;
}

bool places_try_packages(const struct places *places, const char *folder)
{
    return try_matches(places, folder, "", places->in_packages);
}

bool places_try_prefix(const struct places *places, const char *prefix)
{
    return try_matches(places, prefix, "", places->in_prefix) ||
           try_matches(places, prefix, "lib*/python3*/*-packages/", places->in_packages);
}

static bool holds(const char *folder, const char *name)
{
    char path[PATH_MAX];
    return snprintf(path, sizeof path, "%s/%s", folder, name) < PATH_MAX && access(path, F_OK) == 0;
}

static bool is_environment(const char *folder, const char *up)
{
    char prefix[PATH_MAX];
    return snprintf(prefix, sizeof prefix, "%s/%s", folder, up) < PATH_MAX &&
           (holds(prefix, "pyvenv.cfg") || holds(prefix, "conda-meta"));
}

/* The folder of packages that pip installed this program in. False if it came another way. */
static bool find_own_packages(char folder[static PATH_MAX])
{
    if (!realpath("/proc/self/exe", folder))
        return false;
    size_t length = (size_t)(strrchr(folder, '/') - folder), tail = strlen(IN_WHEEL);
    if (length < tail || strncmp(folder + length - tail, IN_WHEEL, tail) != 0)
        return false;
    folder[length - tail] = '\0';
    return holds(folder, "lapwing/__init__.py");
}

static bool try_environments_on_path(const struct places *places)
{
    for (const char *rest = getenv("PATH"); rest && *rest; rest += strspn(rest, ":")) {
        int length = (int)strcspn(rest, ":");
        char prefix[PATH_MAX];
        if (*rest == '/' && snprintf(prefix, sizeof prefix, "%.*s/..", length, rest) < PATH_MAX &&
            is_environment(prefix, ".") && places_try_prefix(places, prefix))
            return true;
        rest += length;
    }
    return false;
}

static bool try_user(const struct places *places)
{
    const char *base = getenv("PYTHONUSERBASE"), *home = getenv("HOME");
    if (base && *base)
        return places_try_prefix(places, base);
    char prefix[PATH_MAX];
    return home && *home && snprintf(prefix, sizeof prefix, "%s/.local", home) < PATH_MAX &&
           places_try_prefix(places, prefix);
}

/* An environment's command uses that environment, as its python does. One that was installed for
 * the user or the system serves every environment, and so yields to the active one. */
bool places_try_usual(const struct places *places)
{
    char own[PATH_MAX];
    bool has_own = find_own_packages(own), is_isolated = has_own && is_environment(own, "../../..");
    return (is_isolated && places_try_packages(places, own)) ||
           places_try_prefix(places, getenv("VIRTUAL_ENV")) ||
           places_try_prefix(places, getenv("CONDA_PREFIX")) || try_environments_on_path(places) ||
           (has_own && !is_isolated && places_try_packages(places, own)) || try_user(places) ||
           places_try_prefix(places, "/usr/local") || places_try_prefix(places, "/usr");
}

/* It prints each folder but the current one, ended by a zero. Returns 0 if it could not start. */
static pid_t start_python(int output)
{
    static char script[] = "import os, sys\n"
                           "for each in filter(None, sys.path):\n"
                           "    os.write(1, os.fsencode(each) + b'\\0')";
    posix_spawn_file_actions_t files;
    if (posix_spawn_file_actions_init(&files) != 0)
        return 0;
    pid_t pid;
    bool has_started =
        posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO) == 0 &&
        posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0) == 0 &&
        posix_spawn_file_actions_addopen(&files, STDERR_FILENO, "/dev/null", O_WRONLY, 0) == 0 &&
        posix_spawnp(&pid, "python3", &files, NULL, (char *[]){"python3", "-c", script, NULL},
                     environ) == 0;
    posix_spawn_file_actions_destroy(&files);
    return has_started ? pid : 0;
}

static bool try_listed(const struct places *places, FILE *list)
{
    char *folder = NULL;
    size_t room = 0;
    bool is_found = false;
    while (getdelim(&folder, &room, '\0', list) > 0)
        is_found = is_found || places_try_packages(places, folder);
    free(folder);
    return is_found;
}

bool places_try_pythons(const struct places *places)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return false;
    pid_t python = start_python(ends[1]);
    close(ends[1]);
    FILE *list = fdopen(ends[0], "r");
    bool is_found = list && try_listed(places, list);
    if (list)
        fclose(list);
    else
        close(ends[0]);
    if (python)
        waitpid(python, NULL, 0);
    return is_found;
}
