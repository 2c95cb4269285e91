#include "cli/report/output.h"

#include "cli/cli.h"

#include "format/layout.h"
#include "os/links.h"

#include <lapwing/base.h>

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The file being written, where a signal handler can see it. */
static char draft[PATH_MAX];

static void remove_draft_and_die(int number)
{
    unlink(draft);
    raise(number);
}

static void remove_draft_on(int number)
{
    struct sigaction action;
    if (sigaction(number, NULL, &action) != 0 || action.sa_handler != SIG_DFL)
        return;
    action.sa_handler = remove_draft_and_die;
    action.sa_flags = (int)SA_RESETHAND;
    sigaction(number, &action, NULL);
}

/* Takes over `target`. Like the other openers, returns a descriptor, or -1 with errno set. */
static int open_draft(struct cli_output *output, char *target, mode_t mode)
{
    if (!target)
        return -1;
    output->target = target;
    const char *slash = strrchr(target, '/');
    int folder_length = slash ? (int)(slash + 1 - target) : 0;
    if (snprintf(draft, sizeof draft, "%.*s.lapwing-XXXXXX", folder_length, target) >= PATH_MAX) {
        errno = ENAMETOOLONG;
        return -1;
    }
    int descriptor = mkostemp(draft, O_CLOEXEC);
    if (descriptor < 0)
        return -1;
    remove_draft_on(SIGHUP);
    remove_draft_on(SIGINT);
    remove_draft_on(SIGTERM);
    fchmod(descriptor, mode & 0777); /* Some file systems have no modes. */
    return descriptor;
}

static mode_t new_file_mode(void)
{
    mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

static int open_path(struct cli_output *output, const char *path)
{
    struct stat file;
    errno = lw_os_links_check(path);
    if (errno)
        return -1;
    if (lstat(path, &file) != 0)
        return errno == ENOENT ? open_draft(output, strdup(path), new_file_mode()) : -1;
    if (stat(path, &file) != 0)
        return -1;
    int standard = lw_os_standard_stream_at(path);
    if (standard >= 0)
        return fcntl(standard, F_DUPFD_CLOEXEC, 0);
    if (!S_ISREG(file.st_mode))
        return open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
    return access(path, W_OK) == 0 ? open_draft(output, realpath(path, NULL), file.st_mode) : -1;
}

/* By its contents, since a file may have been renamed. */
static bool is_recording(const char *path)
{
    struct stat file;
    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode))
        return false;
    FILE *stream = fopen(path, "re");
    if (!stream)
        return false;
    char magic[sizeof((struct lw_header *)0)->magic];
    bool matches =
        fread(magic, sizeof magic, 1, stream) == 1 && memcmp(magic, LW_MAGIC, sizeof magic) == 0;
    fclose(stream);
    return matches;
}

static int fail(const struct cli_output *output, const char *cause)
{
    return cli_fail("cannot write %s: %s", output->name, cause);
}

int cli_output_open(struct cli_output *output, const char *path)
{
    bool is_standard = !path || strcmp(path, "-") == 0;
    *output = (struct cli_output){.name = is_standard ? "to standard output" : path};
    if (!is_standard && is_recording(path))
        return fail(output, "it is a recording, which would be lost. To read it, leave out -o");
    signal(SIGXFSZ, SIG_IGN); /* Then a file size limit is an error like a full disk. */
    int descriptor =
        is_standard ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0) : open_path(output, path);
    if (descriptor >= 0)
        output->stream = fdopen(descriptor, "w");
    if (output->stream)
        return CLI_OK;

    int cause = errno;
    if (descriptor >= 0) {
        close(descriptor);
        if (output->target)
            unlink(draft);
    }
    free(output->target);
    return fail(output, lw_os_path_error_text(cause));
}

int cli_output_close(struct cli_output *output, int status)
{
    int cause = status == LAPWING_ERROR_IO ? errno : 0;
    if (fclose(output->stream) != 0 && cause == 0)
        cause = errno;
    if (output->target) {
        if (status == 0 && cause == 0 && rename(draft, output->target) != 0)
            cause = errno;
        if (status != 0 || cause != 0)
            unlink(draft);
        free(output->target);
    }
    if (cause == EPIPE || (status == 0 && cause == 0))
        return CLI_OK;
    return fail(output, cause ? strerror(cause) : lapwing_strerror(status));
}
