#include "cli/launch/folder.h"

#include "cli/cli.h"
#include "profile/read/folder.h"

#include "os/links.h"
#include "os/output_folder.h"
#include "record/job.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

static char *copy_path(const char *path)
{
    char *copy = strdup(path);
    if (!copy)
        cli_fail("out of memory");
    return copy;
}

static char *refuse(const char *path, int error)
{
    cli_fail("cannot record to %s: %s", path, lw_os_path_error_text(error));
    return NULL;
}

static char *create_dated(void)
{
    int error = lw_os_folder_create(CLI_RUNS_FOLDER);
    if (error)
        return refuse(CLI_RUNS_FOLDER, error);
    time_t now = time(NULL);
    struct tm local;
    char path[64];
    size_t length =
        strftime(path, sizeof path, CLI_RUNS_FOLDER "/%Y%m%d-%H%M%S", localtime_r(&now, &local));
    for (int attempt = 2; mkdir(path, 0700) != 0; attempt++) {
        if (errno != EEXIST)
            return refuse(path, errno);
        snprintf(path + length, sizeof path - length, "-%d", attempt);
    }
    return copy_path(path);
}

static bool note_recording(const char *name, void *found)
{
    *(bool *)found = lw_is_recording_file(name);
    return !*(bool *)found;
}

bool cli_folder_holds_recording(const char *path)
{
    bool found = false;
    lw_os_output_visit(path, note_recording, &found);
    return found;
}

char *cli_folder_create(const char *requested, bool append)
{
    if (!requested && append) {
        cli_fail("--append needs the folder to add to: give it with -o");
        return NULL;
    }
    if (!requested)
        return create_dated();
    if (!*requested) {
        cli_fail("-o needs a folder, and was given an empty name");
        return NULL;
    }
    bool holds_recording = false;
    int error = lw_os_folder_create(requested);
    if (!error)
        error = lw_os_output_visit(requested, note_recording, &holds_recording);
    if (error)
        return refuse(requested, error);
    if (holds_recording && !append && lw_job_find().rank < 0) {
        cli_fail("%s already holds a recording: choose another folder, or add to it with --append",
                 requested);
        return NULL;
    }
    return copy_path(requested);
}

struct newest {
    char path[LW_PATH_BYTES];
    struct timespec changed;
};

static bool note_if_newer(const char *name, void *context)
{
    struct newest *newest = context;
    char path[sizeof newest->path];
    snprintf(path, sizeof path, CLI_RUNS_FOLDER "/%s", name);
    struct stat status;
    if (name[0] == '.' || stat(path, &status) != 0)
        return true;
    struct timespec changed = status.st_mtim;
    if (changed.tv_sec < newest->changed.tv_sec ||
        (changed.tv_sec == newest->changed.tv_sec && changed.tv_nsec < newest->changed.tv_nsec))
        return true;
    if (cli_folder_holds_recording(path)) {
        memcpy(newest->path, path, sizeof path);
        newest->changed = changed;
    }
    return true;
}

bool cli_folder_has_runs(void)
{
    struct newest newest = {0};
    lw_os_folder_visit(CLI_RUNS_FOLDER, note_if_newer, &newest);
    return newest.path[0];
}

char *cli_folder_newest(void)
{
    struct newest newest = {0};
    int error = lw_os_folder_visit(CLI_RUNS_FOLDER, note_if_newer, &newest);
    if (newest.path[0])
        return copy_path(newest.path);
    if (error && error != ENOENT)
        cli_fail("cannot read " CLI_RUNS_FOLDER ": %s", strerror(error));
    else
        cli_fail("no recording under " CLI_RUNS_FOLDER
                 "/: name a folder, or make one with lapwing run");
    return NULL;
}
