/* Polls the RSS of members that are in a phase, between scans. See format/stretch.h. */
#include "cli/launch/process_tree/process_tree.h"

#include "format/layout.h"
#include "format/stretch.h"
#include "os/other_handles.h"

#include <string.h>

enum {
    SHORTEST_GAP_NS = 1000000,
    LONGEST_GAP_NS = 10000000,
    AGE_TO_GAP = 20,
    GAP_TO_COST = 100,
    LINGER_NS = 1000000000 /* One phase is likely to be followed by another. */
};

static void note_stretch(struct cli_process_tree_member *member, uint64_t stretch, int64_t now_ns)
{
    if (stretch != member->stretch)
        member->stretch_since_ns = now_ns;
    member->stretch = stretch;
}

/* The header is checked anew, since the name may have passed to another file. */
static void poll_into(int file, struct cli_process_tree_member *member, int64_t now_ns)
{
    struct lw_header header;
    if (!lw_os_other_file_read(file, 0, &header, sizeof header) ||
        memcmp(header.magic, LW_MAGIC, sizeof header.magic) != 0 ||
        header.process_key != member->process_key)
        return;
    member->recorded.stretch = header.stretch;
    note_stretch(member, header.stretch, now_ns);
    if (!lw_stretch_wants_readings(header.stretch))
        return;
    int64_t rss = lw_os_other_rss(member->now.memory_id);
    if (rss > lw_stretch_peak_rss(header.stretch, header.stretch_peak))
        lw_os_other_file_write(file, offsetof(struct lw_header, stretch_peak),
                               lw_stretch_peak(header.stretch, rss));
}

/* Returns the wait that it wants before its next reading. */
static int64_t take_reading(const struct cli_process_tree *tree,
                            struct cli_process_tree_member *member, int64_t now_ns)
{
    char path[LW_PATH_BYTES];
    note_stretch(member, member->recorded.stretch, now_ns);
    if ((!lw_stretch_wants_readings(member->stretch) &&
         now_ns - member->stretch_since_ns > LINGER_NS) ||
        (size_t)snprintf(path, sizeof path, "%s/%s", tree->folder, member->recorded.name) >=
            sizeof path)
        return INT64_MAX;
    int file = lw_os_other_file_open(path);
    poll_into(file, member, now_ns);
    lw_os_handle_close(file);
    int64_t gap_ns = (now_ns - member->stretch_since_ns) / AGE_TO_GAP;
    return gap_ns < LONGEST_GAP_NS ? gap_ns : LONGEST_GAP_NS;
}

int64_t cli_process_tree_poll_phases(struct cli_process_tree *tree)
{
    int64_t now_ns = lw_os_monotonic_ns(), cpu_ns = lw_os_thread_cpu_ns(), gap_ns = INT64_MAX;
    for (size_t i = 0; i < tree->count; i++) {
        struct cli_process_tree_member *member = &tree->members[i];
        int64_t wanted_ns =
            member->recorded.stretch ? take_reading(tree, member, now_ns) : INT64_MAX;
        gap_ns = wanted_ns < gap_ns ? wanted_ns : gap_ns;
    }
    int64_t least_ns = (lw_os_thread_cpu_ns() - cpu_ns) * GAP_TO_COST;
    least_ns = least_ns > SHORTEST_GAP_NS ? least_ns : SHORTEST_GAP_NS;
    return gap_ns > least_ns ? gap_ns : least_ns;
}
