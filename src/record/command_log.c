#include "record/command_log.h"

#include "os/os.h"
#include "record/notes.h"
#include "record/store.h"

#include <string.h>

enum {
    TITLE_LIMIT = 8192
};

struct lw_command_record *lw_command_log_begin(int64_t pid, const char *title,
                                               int64_t started_wall_ns)
{
    size_t length = strnlen(title, TITLE_LIMIT);
    lw_store_lock();
    struct lw_command_record *record =
        lw_notes_reserve(LW_RECORD_COMMAND, sizeof *record + length + 1);
    if (record) {
        record->process_key = lw_os_process_key(pid);
        record->pid = pid;
        record->started_wall_ns = started_wall_ns;
        memcpy(record->title, title, length);
        lw_notes_publish(record);
    }
    lw_store_unlock();
    return record;
}

void lw_command_log_end(struct lw_command_record *record, const struct lw_command_outcome *outcome)
{
    if (!record)
        return;
    record->wall_ns = outcome->wall_ns;
    record->cpu_ns = outcome->cpu_ns;
    record->kernel_peak_rss = outcome->kernel_peak_rss;
    record->exit_status = outcome->exit_status;
    record->signal = outcome->signal;
    LW_PUBLISH(record->ended, 1);
}
