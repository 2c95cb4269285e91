#include "profile/read/commands.h"

#include "os/os.h"
#include "profile/read/members.h"
#include "profile/read/processes.h"

#include <inttypes.h>

static void warn(struct lw_builder *builder, const struct lw_command_totals *totals,
                 bool is_watched)
{
    bool ended = totals->flags & LW_COMMAND_ENDED;
    if (!ended && !is_watched)
        lw_builder_warn(builder, "launcher_killed",
                        "lapwing itself was killed, so the command's figures stop at its last "
                        "sample, and the command may have run on. Any signal but SIGKILL reaches "
                        "the command.");
    if (ended && totals->running)
        lw_builder_warn(builder, "left_running",
                        "The command left %" PRIu64 " %s running, and %s figures stop at its end. "
                        "To count all the work, have the command wait.",
                        totals->running, totals->running == 1 ? "process" : "processes",
                        totals->running == 1 ? "its" : "their");
    if (ended && totals->oom_kills > (totals->out_of_memory >= LW_OOM_PROBABLY))
        lw_builder_warn(builder, "oom_kill",
                        "While the command ran, the OOM killer ended %" PRId64 " %s in its memory "
                        "cgroup. Raise the memory limit, or use less.",
                        totals->oom_kills, totals->oom_kills == 1 ? "process" : "processes");
    if (totals->flags & LW_COMMAND_WORK_DROPPED)
        lw_builder_warn(builder, "work_dropped",
                        "A process ignores SIGCHLD or sets SA_NOCLDWAIT, so the kernel drops its "
                        "children's CPU time and peak, and only what was sampled counts. For exact "
                        "figures, have it wait for them.");
    if (totals->flags & LW_COMMAND_PSS_DENIED)
        lw_builder_warn(builder, "pss_denied",
                        "A process did not let its memory be read, as a setuid program does not, "
                        "so the peak PSS may be too low. Run as root to count it whole.");
    if (totals->flags & LW_COMMAND_UNLISTED)
        lw_builder_warn(builder, "children_unlisted",
                        "This kernel does not list a process's children, so only the command "
                        "itself was sampled. Use one built with CONFIG_PROC_CHILDREN.");
}

static void note_end(struct lw_process *process, struct lw_process_notes *notes,
                     const struct lw_command_record *record)
{
    static const enum lw_process_oom verdicts[] = {[LW_OOM_UNKNOWN] = LW_PROCESS_OOM_UNKNOWN,
                                                   [LW_OOM_NO] = LW_PROCESS_OOM_NO,
                                                   [LW_OOM_PROBABLY] = LW_PROCESS_OOM_PROBABLY,
                                                   [LW_OOM_YES] = LW_PROCESS_OOM_YES};
    const struct lw_command_totals *totals = &notes->command;
    process->state = totals->signal ? LW_PROCESS_KILLED : LW_PROCESS_EXITED;
    process->exit_status = totals->exit_status;
    process->signal = totals->signal;
    process->out_of_memory =
        verdicts[totals->out_of_memory <= LW_OOM_YES ? totals->out_of_memory : 0];
    notes->is_launched = true;
    notes->ended_ns = process->started_ns + (double)totals->wall_ns;
    if (totals->signal)
        notes->killed_wall_ns =
            (int64_t)((uint64_t)record->started_wall_ns + (uint64_t)totals->wall_ns);
}

void lw_read_command(struct lw_builder *builder, const struct lw_file *file,
                     const struct lw_command_record *record, size_t title_limit)
{
    uint32_t at = lw_place_process(builder, file->header, record->process_key, record->pid);
    if (at == LW_NO_INDEX)
        return;
    struct lw_process *process = &builder->profile->processes[at];
    struct lw_process_notes *notes = &builder->process_notes[at];
    process->command = lw_builder_detail(builder, record->title, title_limit);
    process->started_ns = (double)record->started_wall_ns;
    notes->launcher_file_id = file->header->file_id;
    lw_copy_current(&notes->command, &record->sequence, record->totals, sizeof notes->command);
    if (notes->command.flags & LW_COMMAND_ENDED) {
        note_end(process, notes, record);
    } else if (file->live) {
        process->state = LW_PROCESS_RUNNING;
        notes->ended_ns = (double)lw_os_wall_ns();
    }
    warn(builder, &notes->command, file->live);

    struct lw_process_tree *tree = &builder->profile->tree;
    tree->was_watched = true;
    tree->readings += notes->command.readings;
    tree->pss_readings += notes->command.pss_readings;
    tree->processes_seen += notes->command.processes_seen ? notes->command.processes_seen : 1;
    lw_read_members(builder, record, process->host);
}
