/* The PSS of a tree's members, summed. */
#include "cli/launch/process_tree/process_tree.h"

#include "os/pss.h"

#include <stdlib.h>

static int64_t at_least_zero(int64_t bytes)
{
    return bytes > 0 ? bytes : 0;
}

/* Null when memory runs out. The small members are looked at too, for the pages that they share. */
static struct lw_os_pss_subject *estimate_all(const struct cli_process_tree *tree)
{
    struct lw_os_pss_subject *subjects = calloc(tree->count, sizeof *subjects), *next = subjects;
    for (size_t i = 0; subjects && i < tree->count; i++) {
        const struct lw_os_other *now = &tree->members[i].now;
        if (tree->members[i].rss)
            *next++ = (struct lw_os_pss_subject){now->memory_id, now->memory.rss,
                                                 now->memory.anonymous, -1};
    }
    if (subjects)
        lw_os_pss_estimate(subjects, (size_t)(next - subjects));
    return subjects;
}

/* Returns the flags that it earned. */
static uint32_t read_members(struct cli_process_tree *tree)
{
    struct lw_os_pss_subject *estimates = NULL;
    uint32_t flags = 0;
    size_t subject = 0;
    for (struct cli_process_tree_member *member = tree->members;
         member < tree->members + tree->count; member++) {
        member->pss = 0;
        if (!member->rss)
            continue;
        int64_t pss;
        if (member->now.memory.rss <= LW_EXACT_PSS_BYTES) {
            pss = lw_os_pss_read(member->now.memory_id);
        } else {
            estimates = estimates ? estimates : estimate_all(tree);
            pss = estimates ? estimates[subject].pss : -1;
            flags |= pss >= 0 ? LW_COMMAND_PSS_ESTIMATED : 0;
        }
        subject++;
        member->pss = at_least_zero(pss - member->recorded.own);
        if (pss < 0 && lw_os_other_footprint(member->now.memory_id).rss == member->now.memory.rss) {
            member->pss = cli_process_tree_unshared_bytes(member);
            flags |= LW_COMMAND_PSS_DENIED;
        }
    }
    free(estimates);
    return flags;
}

/* A process that maps or drops shared pages during the pass changes the shares of those read before
 * or after it, and the pages could count twice. So as much as its RSS moved is taken off its own.
 */
static int64_t steady_pss(const struct cli_process_tree_member *member)
{
    int64_t rss = lw_os_other_footprint(member->now.memory_id).rss;
    return rss ? at_least_zero(member->pss - llabs(rss - member->now.memory.rss)) : 0;
}

int64_t cli_process_tree_read_pss(struct cli_process_tree *tree, uint32_t *flags)
{
    *flags |= read_members(tree);
    int64_t sum = 0;
    for (const struct cli_process_tree_member *member = tree->members;
         member < tree->members + tree->count; member++)
        sum += tree->count > 1 && member->pss ? steady_pss(member) : member->pss;
    return sum;
}
