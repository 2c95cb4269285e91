#include "cli/launch/process_tree/process_tree.h"

#include "base/array.h"
#include "base/integer.h"
#include "format/shared.h"
#include "monitor/nvml_server.h"

#include <stdlib.h>
#include <string.h>

enum {
    RESTING_NS = 100000000,
    RESTING_READ_NS = 1000000000,
    BYTES_A_FAULT = 4096,
    MOST_END_HANDLES = 256 /* Well under the usual limit on descriptors. */
};

void cli_work_add(struct lw_os_process_counts *total, const struct lw_os_process_counts *more)
{
    total->user_ns += more->user_ns;
    total->system_ns += more->system_ns;
    total->minor_faults += more->minor_faults;
    total->major_faults += more->major_faults;
    total->voluntary_switches += more->voluntary_switches;
    total->involuntary_switches += more->involuntary_switches;
    total->read_bytes += more->read_bytes;
    total->written_bytes += more->written_bytes;
}

/* The two times go together: the kernel knows their sum far better than its split. */
void cli_work_raise(struct lw_os_process_counts *total, const struct lw_os_process_counts *other)
{
    if (cli_work_cpu_ns(other) > cli_work_cpu_ns(total)) {
        total->user_ns = other->user_ns;
        total->system_ns = other->system_ns;
    }
    total->minor_faults = lw_larger(total->minor_faults, other->minor_faults);
    total->major_faults = lw_larger(total->major_faults, other->major_faults);
    total->voluntary_switches = lw_larger(total->voluntary_switches, other->voluntary_switches);
    total->involuntary_switches =
        lw_larger(total->involuntary_switches, other->involuntary_switches);
    total->read_bytes = lw_larger(total->read_bytes, other->read_bytes);
    total->written_bytes = lw_larger(total->written_bytes, other->written_bytes);
}

static bool has_pid(const uint64_t *pids, int64_t pid)
{
    return pid > 0 && pid < LW_PID_LIMIT && LW_LOAD(pids[pid / 64]) >> pid % 64 & 1;
}

static void add_pid(int64_t pid, void *pids)
{
    __atomic_fetch_or((uint64_t *)pids + pid / 64, 1ULL << pid % 64, __ATOMIC_RELAXED);
}

static void remove_pid(int64_t pid, void *pids)
{
    __atomic_fetch_and((uint64_t *)pids + pid / 64, ~(1ULL << pid % 64), __ATOMIC_RELAXED);
}

bool cli_process_tree_forget_outsider(struct cli_process_tree *tree, int64_t pid)
{
    bool was_one = has_pid(tree->outsider_pids, pid);
    if (was_one)
        remove_pid(pid, tree->outsider_pids);
    return was_one;
}

struct cli_process_tree_member *cli_process_tree_find(struct cli_process_tree *tree, int64_t pid)
{
    for (size_t i = 0; has_pid(tree->member_pids, pid) && i < tree->count; i++)
        if (tree->members[i].pid == pid)
            return &tree->members[i];
    return NULL;
}

/* A process for which there is no memory is tried again by the next scan. */
static void admit(int64_t pid, void *context)
{
    struct cli_process_tree *tree = context;
    if (has_pid(tree->member_pids, pid) || has_pid(tree->outsider_pids, pid))
        return;
    struct cli_process_tree_member *member = LW_PUSH(tree->members, tree->count);
    if (!member)
        return;
    *member = (struct cli_process_tree_member){.pid = pid, .end_handle = -1};
    add_pid(pid, tree->member_pids);
}

bool cli_process_tree_open(struct cli_process_tree *tree, int64_t pid, const char *folder,
                           bool adopts)
{
    *tree = (struct cli_process_tree){.member_pids = calloc(LW_PID_LIMIT / 64, sizeof(uint64_t)),
                                      .outsider_pids = calloc(LW_PID_LIMIT / 64, sizeof(uint64_t)),
                                      .seen = 1,
                                      .folder = folder,
                                      .adopts = adopts};
    if (!tree->member_pids || !tree->outsider_pids)
        return false;
    admit(pid, tree);
    if (tree->count == 0)
        return false;
    tree->members[0].order = 1;
    tree->is_unlisted = !lw_os_other_children(lw_os_pid(), 1, add_pid, tree->outsider_pids);
    remove_pid(pid, tree->outsider_pids);
    return true;
}

void cli_process_tree_close(struct cli_process_tree *tree)
{
    for (size_t i = 0; i < tree->count; i++)
        lw_os_handle_close(tree->members[i].end_handle);
    free(tree->members);
    free(tree->member_pids);
    free(tree->outsider_pids);
}

static int64_t faults(const struct lw_os_process_counts *work)
{
    return work->minor_faults + work->major_faults;
}

static void note_life(struct cli_process_tree_member *member, const struct lw_os_other *now,
                      int64_t wall_ns)
{
    if (!member->process_key) {
        member->process_key = lw_os_process_key(member->pid);
        member->born_wall_ns = lw_os_other_born_wall_ns(now);
    }
    if (now->memory.mapped)
        member->seen_wall_ns = wall_ns;
}

/* False if it has gone, or is Lapwing's own. */
static bool refresh(struct cli_process_tree *tree, struct cli_process_tree_member *member)
{
    struct lw_os_other now;
    const struct lw_os_other *before = &member->now;
    bool was_read = before->threads > 0;
    int64_t wall_ns = lw_os_wall_ns();
    if (!lw_os_other_read(member->pid, &now) || (was_read && now.start_time != before->start_time))
        return false;
    if (strcmp(now.name, LW_NVML_PROGRAM) == 0) { /* It reads GPUs for a member. */
        if (now.parent_pid == lw_os_pid())
            add_pid(member->pid, tree->outsider_pids);
        return false;
    }
    if (!member->order)
        member->order = ++tree->seen;
    note_life(member, &now, wall_ns);
    /* SA_NOCLDWAIT cannot be seen from outside, but a child that it has dropped can. */
    tree->drops_work |=
        now.ignores_children || (now.memory.mapped && faults(&now.reaped) < member->owed_faults);
    bool has_execed = before->is_forked && !now.is_forked;
    if (has_execed) /* Until now its pages were its parent's. */
        member->peak_rss = 0;
    if (now.memory.mapped &&
        (has_execed || !*member->command || strcmp(now.name, before->name) != 0))
        lw_os_other_command(now.memory_id, member->command, sizeof member->command);
    /* A write to a page shared since a fork raises the PSS and not the RSS, but it faults. */
    member->grown = lw_larger(now.memory.rss - before->memory.rss,
                              (faults(&now.own) - faults(&before->own)) * BYTES_A_FAULT);
    member->read_ns = lw_os_monotonic_ns();
    if (!was_read || cli_work_cpu_ns(&now.own) != member->cpu_ns)
        member->ran_ns = member->read_ns;
    member->cpu_ns = cli_work_cpu_ns(&now.own);
    cli_work_raise(&now.own, &before->own);
    cli_work_raise(&now.reaped, &before->reaped);
    member->now = now;
    return true;
}

static void dismiss(struct cli_process_tree *tree, const struct cli_process_tree_member *member)
{
    cli_work_add(&tree->departed, &member->now.own);
    remove_pid(member->pid, tree->member_pids);
    struct cli_process_tree_member *parent = cli_process_tree_find(tree, member->now.parent_pid);
    struct lw_os_other still;
    if (parent && !lw_os_other_read(member->pid, &still))
        parent->owed_faults += faults(&member->now.own) + faults(&member->now.reaped);
    if (member->has_recorded && tree->recorder_ended)
        tree->recorder_ended(member, lw_os_other_end_read(member->end_handle));
    tree->end_handles -= member->end_handle >= 0;
    lw_os_handle_close(member->end_handle);
}

static void watch_end(struct cli_process_tree *tree, struct cli_process_tree_member *member)
{
    if (member->has_recorded || !member->recorded.own)
        return;
    member->has_recorded = tree->has_recorder = true;
    if (tree->recorder_ended && tree->end_handles < MOST_END_HANDLES)
        member->end_handle = lw_os_other_end_open(member->pid);
    tree->end_handles += member->end_handle >= 0;
}

/* A running thread's CPU time may lag, so it takes a while to tell that none has run. */
static bool is_resting(const struct cli_process_tree_member *member)
{
    return member->read_ns - member->ran_ns >= RESTING_NS &&
           lw_os_other_cpu_ns(member->pid) == member->cpu_ns;
}

/* One that rests changes only as the kernel takes its pages, or gives its first thread an orphan.
 * So it is seldom read. */
static bool may_skip(struct cli_process_tree_member *member)
{
    if (lw_os_monotonic_ns() - member->read_ns >= RESTING_READ_NS || !is_resting(member))
        return false;
    note_life(member, &member->now, lw_os_wall_ns());
    member->grown = 0;
    return true;
}

static bool may_skip_all(struct cli_process_tree *tree)
{
    for (size_t i = 0; i < tree->count; i++)
        if (!may_skip(&tree->members[i]))
            return false;
    return tree->count;
}

/* Returns as refresh does. */
static bool refresh_with_children(struct cli_process_tree *tree,
                                  struct cli_process_tree_member *member)
{
    if (may_skip(member))
        return true;
    bool has_rested = member->read_ns - member->ran_ns >= RESTING_NS;
    if (!refresh(tree, member))
        return false;
    bool rests = has_rested && member->ran_ns != member->read_ns;
    lw_os_other_children(member->pid, rests ? 1 : member->now.threads, admit, tree);
    return true;
}

/* The list grows as it is walked. A member stays on it, whoever adopts it. */
static void refresh_all(struct cli_process_tree *tree)
{
    if (tree->adopts)
        lw_os_other_children(lw_os_pid(), 1, admit, tree);
    size_t kept = 0;
    for (size_t i = 0; i < tree->count; i++) {
        struct cli_process_tree_member member = tree->members[i];
        if (refresh_with_children(tree, &member))
            tree->members[kept++] = member;
        else
            dismiss(tree, &member);
    }
    tree->count = kept;
}

/* A true fork never has its parent's very RSS, since it maps the pages of files afresh. */
static bool is_borrower(struct cli_process_tree *tree, const struct lw_os_other *other)
{
    const struct cli_process_tree_member *parent =
        other->is_forked ? cli_process_tree_find(tree, other->parent_pid) : NULL;
    return parent && memcmp(&parent->now.memory, &other->memory, sizeof other->memory) == 0;
}

int64_t cli_process_tree_unshared_bytes(const struct cli_process_tree_member *member)
{
    int64_t anonymous = member->now.memory.anonymous - member->recorded.own_anonymous;
    return member->now.is_forked ? 0 : lw_larger(anonymous, 0);
}

static void settle_memory(struct cli_process_tree *tree, struct cli_process_tree_member *member)
{
    const struct lw_os_footprint *memory = &member->now.memory;
    member->is_borrower = is_borrower(tree, &member->now);
    member->rss = member->is_borrower ? 0 : lw_larger(memory->rss - member->recorded.own, 0);
    if (member->is_borrower)
        return;
    member->peak_rss = lw_larger(member->peak_rss, memory->high_water - member->recorded.own);
    member->peak_rss = lw_larger(member->peak_rss, member->recorded.peak_rss);
}

/* The kernel hands a process's work to whoever waits for it, which covers those that no scan saw.
 * It drops the work of one whose parent ignores SIGCHLD, and then what the scans saw is more. */
struct cli_process_tree_scan cli_process_tree_scan(struct cli_process_tree *tree,
                                                   const struct lw_os_process_counts *reaped)
{
    struct cli_process_tree_scan scan = {.work = *reaped, .is_at_rest = may_skip_all(tree)};
    if (!scan.is_at_rest) {
        refresh_all(tree);
        cli_process_tree_read_recordings(tree);
    }
    struct lw_os_process_counts witnessed = tree->departed;
    for (struct cli_process_tree_member *member = tree->members;
         member < tree->members + tree->count; member++) {
        settle_memory(tree, member);
        watch_end(tree, member);
        cli_work_add(&scan.work, &member->now.own);
        cli_work_add(&scan.work, &member->now.reaped);
        cli_work_add(&witnessed, &member->now.own);
        scan.rss += member->rss;
        scan.least_pss += cli_process_tree_unshared_bytes(member);
        scan.grown += member->is_borrower ? 0 : member->grown;
        scan.running += member->now.memory.mapped > 0;
    }
    scan.unclaimed_cpu_ns = cli_work_cpu_ns(&witnessed) - cli_work_cpu_ns(&scan.work);
    cli_work_raise(&scan.work, &witnessed);
    return scan;
}
