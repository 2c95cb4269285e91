/* A working folder under TMPDIR that goes when the benchmark exits. */
#ifndef BENCH_SCRATCH_FOLDER_H
#define BENCH_SCRATCH_FOLDER_H

#include <err.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static char scratch_folder[PATH_MAX];

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

static void remove_scratch_folder(void)
{
    nftw(scratch_folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

static void enter_scratch_folder(int failure_status)
{
    const char *parent = getenv("TMPDIR");
    char relative[PATH_MAX];
    snprintf(relative, sizeof relative, "%s/lapwing-bench-XXXXXX", parent ? parent : "/tmp");
    if (!mkdtemp(relative) || !realpath(relative, scratch_folder) || chdir(scratch_folder) != 0)
        err(failure_status, "cannot create %s", relative);
    atexit(remove_scratch_folder);
}

#endif
