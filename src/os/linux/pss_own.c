/* A process's pages are most often shared with its parent, its siblings and its children. */
#include "os/os.h"
#include "os/others.h"
#include "os/pss.h"

#include <stdlib.h>

enum {
    MOST_RELATIVES = 256,
    NOTABLE_SIZE_DIVISOR = 16 /* A relative smaller than this part of us shares too little. */
};

struct family {
    struct lw_os_pss_subject subjects[MOST_RELATIVES + 1]; /* This process is first. */
    size_t count, asked;
};

static void add_relative(int64_t pid, void *context)
{
    struct family *family = context;
    if (pid == lw_os_pid() || family->asked++ >= MOST_RELATIVES)
        return;
    struct lw_os_footprint memory = lw_os_other_footprint(pid);
    if (memory.rss >= family->subjects[0].rss / NOTABLE_SIZE_DIVISOR)
        family->subjects[family->count++] =
            (struct lw_os_pss_subject){pid, memory.rss, memory.anonymous, -1};
}

static int64_t estimate(const struct lw_os_other *own)
{
    struct family *family = calloc(1, sizeof *family);
    if (!family)
        return -1;
    family->subjects[family->count++] =
        (struct lw_os_pss_subject){0, own->memory.rss, own->memory.anonymous, -1};
    lw_os_other_children(lw_os_pid(), own->threads, add_relative, family);
    struct lw_os_other parent;
    if (own->parent_pid > 0 && lw_os_other_read(own->parent_pid, &parent)) {
        add_relative(own->parent_pid, family);
        lw_os_other_children(own->parent_pid, parent.threads, add_relative, family);
    }
    lw_os_pss_estimate(family->subjects, family->count);
    int64_t pss = family->subjects[0].pss;
    free(family);
    return pss;
}

int64_t lw_os_pss_watch_own(bool *is_estimate)
{
    struct lw_os_rss rss;
    struct lw_os_other own;
    *is_estimate = lw_os_rss_read(&rss) == 0 && rss.now > LW_EXACT_PSS_BYTES &&
                   lw_os_other_read(lw_os_pid(), &own) && own.threads > 1;
    return *is_estimate ? estimate(&own) : lw_os_pss_read(0);
}
