#include "cli/launch/command_log.h"

#include "os/os.h"
#include "record/notes.h"
#include "record/store.h"
#include "text/secrets.h"

#include <string.h>

enum {
    TITLE_LIMIT = 8192
};

struct lw_command_record *cli_command_log_begin(int64_t pid, const char *title,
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
        lw_hide_secrets(record->title, length);
        lw_notes_publish(record);
    }
    lw_store_unlock();
    return record;
}

void cli_command_log_totals(struct lw_command_record *record,
                            const struct lw_command_totals *totals)
{
    if (!record)
        return;
    uint64_t next = record->sequence + 1;
    lw_copy_words(&record->totals[next & 1], totals, sizeof *totals);
    LW_PUBLISH(record->sequence, next);
}

/* Places fill from the first, which is the command's, and are never freed. */
struct lw_command_member *cli_command_log_place(struct lw_command_record *record, uint64_t order,
                                                int64_t peak_rss)
{
    if (!record || order == 1)
        return record ? record->members : NULL;
    struct lw_command_member *smallest = record->members + 1;
    for (struct lw_command_member *place = smallest; place < record->members + LW_LISTED_MEMBERS;
         place++) {
        if (place->order == order || !place->order)
            return place;
        if (place->peak_rss < smallest->peak_rss)
            smallest = place;
    }
    return smallest->peak_rss < peak_rss ? smallest : NULL;
}

/* A place is hidden while it changes hands or names, so that a kill leaves no mixture. */
void cli_command_log_member(struct lw_command_member *place, const struct lw_command_member *member)
{
    if (place->order != member->order || strcmp(place->command, member->command) != 0 ||
        strcmp(place->name, member->name) != 0)
        LW_STORE(place->order, 0);
    LW_IN_ORDER();
    size_t skipped = offsetof(struct lw_command_member, pid);
    lw_copy_words((char *)place + skipped, (const char *)member + skipped, sizeof *place - skipped);
    LW_PUBLISH(place->order, member->order);
}

/* Without room, the reader still has the process's own file. */
void cli_command_log_member_end(const struct lw_member_end *end)
{
    lw_store_lock();
    struct lw_member_end *record = lw_notes_try_reserve(LW_RECORD_MEMBER_END, sizeof *record);
    if (record) {
        *record = *end;
        lw_notes_publish(record);
    }
    lw_store_unlock();
}
