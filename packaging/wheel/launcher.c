/* The `lapwing` that pip puts on PATH. It becomes the real command, which lies in the package
 * beside its adapters. A Python script would hand the command's programs other signal dispositions
 * and another environment than it was given. */
#include <errno.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* From the folder above this program's: in a prefix, then as --home and --target install. */
static const char *const patterns[] = {"/lib*/python3*/*-packages/lapwing/bin/lapwing",
                                       "/lib*/python/lapwing/bin/lapwing", "/lapwing/bin/lapwing"};

/* A backslash before each character keeps glob from reading the prefix as a pattern. */
static void escape(char *escaped, const char *text)
{
    for (; *text; text++) {
        if (*text != '/')
            *escaped++ = '\\';
        *escaped++ = *text;
    }
    *escaped = '\0';
}

/* Several Pythons may share a prefix, as in ~/.local. The last to install wrote this program. */
static const char *newest(const glob_t *matches)
{
    const char *found = matches->gl_pathv[0];
    long long latest = 0;
    for (size_t i = 0; i < matches->gl_pathc; i++) {
        struct stat file;
        if (stat(matches->gl_pathv[i], &file) != 0)
            continue;
        long long changed = file.st_ctim.tv_sec * 1000000000LL + file.st_ctim.tv_nsec;
        if (changed > latest) {
            latest = changed;
            found = matches->gl_pathv[i];
        }
    }
    return found;
}

static int fail(const char *what, const char *path)
{
    fprintf(
        stderr,
        "lapwing: cannot %s %s (%s): install lapwing-profiler again, or run python -m lapwing\n",
        what, path, strerror(errno));
    return 2;
}

int main(int argc, char **argv)
{
    (void)argc;
    char prefix[PATH_MAX], escaped[2 * PATH_MAX], pattern[3 * PATH_MAX];
    if (!realpath("/proc/self/exe", prefix))
        return fail("follow", "/proc/self/exe");
    for (int up = 0; up < 2 && *prefix; up++)
        *strrchr(prefix, '/') = '\0';
    escape(escaped, prefix);
    for (size_t i = 0; i < sizeof patterns / sizeof *patterns; i++) {
        glob_t matches;
        snprintf(pattern, sizeof pattern, "%s%s", escaped, patterns[i]);
        if (glob(pattern, 0, NULL, &matches) == 0) {
            const char *command = newest(&matches);
            execv(command, argv);
            return fail("run", command);
        }
    }
    errno = ENOENT;
    return fail("find the Python package under", prefix);
}
