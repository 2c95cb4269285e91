#include "cli/bench/command/collect/scratch.h"

#include <errno.h>
#include <ftw.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define IN_MEMORY "/dev/shm"
#define PREFIX "LAPWING_OUTPUT="

enum {
    SETTING_BYTES = LW_PATH_BYTES + 64,
    OPEN_FOLDERS = 8,
    LINKS_OF_A_LEAF = 2 /* A file system that does not count subfolders says 1. */
};

static bool make_root(struct cli_scratch *scratch, const char *parent)
{
    char *absolute = realpath(parent, NULL);
    if (absolute)
        snprintf(scratch->root, sizeof scratch->root, "%s/lapwing-bench-XXXXXX", absolute);
    bool is_made = absolute && mkdtemp(scratch->root);
    free(absolute);
    if (!is_made)
        scratch->root[0] = '\0';
    return is_made;
}

int cli_scratch_open(struct cli_scratch *scratch, const char *recording)
{
    *scratch = (struct cli_scratch){.setting = mmap(NULL, SETTING_BYTES, PROT_READ | PROT_WRITE,
                                                    MAP_SHARED | MAP_ANONYMOUS, -1, 0)};
    if (scratch->setting == MAP_FAILED ||
        (!make_root(scratch, IN_MEMORY) && !make_root(scratch, recording)))
        return errno;
    cli_scratch_advance(scratch);
    return putenv(scratch->setting) == 0 ? 0 : errno;
}

/* The number has a fixed width, since the environment's size moves a program's stack. */
void cli_scratch_advance(struct cli_scratch *scratch)
{
    snprintf(scratch->setting, SETTING_BYTES, PREFIX "%s/%010" PRIu64, scratch->root,
             scratch->serial++);
}

const char *cli_scratch_of_run(const struct cli_scratch *scratch)
{
    return scratch->setting + strlen(PREFIX);
}

bool cli_scratch_is_used(const struct cli_scratch *scratch)
{
    struct stat root;
    return stat(scratch->root, &root) == 0 && root.st_nlink != LINKS_OF_A_LEAF;
}

static int remove_inner(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status;
    (void)type;
    if (place->level > 0)
        (void)remove(path);
    return 0;
}

static void empty(const char *root)
{
    nftw(root, remove_inner, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

void cli_scratch_empty(const struct cli_scratch *scratch)
{
    empty(scratch->root);
}

void cli_scratch_remove(const char *root)
{
    if (!*root)
        return;
    empty(root);
    rmdir(root);
}
