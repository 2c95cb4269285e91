#include "record/notes.h"

#include "os/os.h"
#include "record/store.h"
#include "text/secrets.h"

#include <string.h>

enum {
    COMMAND_LINE_BYTES = 2048
};

static struct lw_record *newest;

void *lw_notes_try_reserve(enum lw_record_type type, size_t bytes)
{
    struct lw_record *record = lw_store_allocate(sizeof *record + bytes);
    if (!record)
        return NULL;
    record->type = type;
    record->bytes = bytes;
    return record + 1;
}

void *lw_notes_reserve(enum lw_record_type type, size_t bytes)
{
    void *payload = lw_notes_try_reserve(type, bytes);
    if (!payload)
        lw_store_count(LW_INCIDENT_NO_ROOM);
    return payload;
}

void lw_notes_publish(void *payload)
{
    struct lw_record *record = (struct lw_record *)payload - 1;
    lw_ref *link = newest ? &newest->next : &lw_header->records;
    LW_PUBLISH(*link, lw_ref_of(record));
    newest = record;
}

void lw_notes_add(enum lw_record_type type, const char *first, const char *second)
{
    if (type == LW_RECORD_FACT && lw_is_secret_fact(first, second))
        second = LW_SECRET_MASK;
    size_t first_bytes = strlen(first) + 1;
    size_t second_bytes = strlen(second) + 1;
    char *payload = lw_notes_reserve(type, first_bytes + second_bytes);
    if (!payload)
        return;
    memcpy(payload, first, first_bytes);
    memcpy(payload + first_bytes, second, second_bytes);
    lw_hide_secrets(payload + first_bytes, second_bytes - 1);
    lw_notes_publish(payload);
}

void lw_notes_command_line(void)
{
    char *payload = lw_notes_reserve(LW_RECORD_ARGUMENTS, COMMAND_LINE_BYTES);
    if (!payload)
        return;
    lw_os_command_line(payload, COMMAND_LINE_BYTES);
    lw_notes_publish(payload);
}

lw_ref lw_notes_resume(lw_ref known)
{
    for (lw_ref ref = known ? known : lw_header->records; ref; ref = newest->next)
        newest = lw_at(ref);
    return newest ? lw_ref_of(newest) : 0;
}

void lw_notes_forget(void)
{
    newest = NULL;
}
