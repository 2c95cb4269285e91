#include "api/private.h"

#include "record/notes.h"
#include "record/recorder.h"
#include "record/store.h"

static void add_note(enum lw_record_type type, const char *first, const char *second)
{
    if (!lw_recorder_start())
        return;
    lw_store_lock();
    lw_notes_add(type, first, second);
    lw_store_unlock();
}

void lapwing_private_fact(const char *key, const char *value)
{
    add_note(LW_RECORD_FACT, key, value);
}

void lapwing_private_warn(const char *code, const char *message)
{
    add_note(LW_RECORD_WARNING, code, message);
}

void lapwing_private_candidate(const char *name)
{
    add_note(LW_RECORD_CANDIDATE, name, "");
}
