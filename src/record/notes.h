/* The recording's list of records. All of this needs the store lock and a started recorder. */
#ifndef LW_RECORD_NOTES_H
#define LW_RECORD_NOTES_H

#include "format/layout.h"

#include <stddef.h>

/* Gives a zeroed payload, or null when there is no room. Fill it in, then publish it. */
void *lw_notes_reserve(enum lw_record_type type, size_t bytes);
void lw_notes_publish(void *payload);

/* The same, for a caller that counts the loss itself. */
void *lw_notes_try_reserve(enum lw_record_type type, size_t bytes);

/* Adds a fact or a warning. */
void lw_notes_add(enum lw_record_type type, const char *first, const char *second);

void lw_notes_command_line(void);

/* Goes on from an earlier process's records, and gives the newest. `known` is one of them, or 0. */
lw_ref lw_notes_resume(lw_ref known);

/* In a forked child. */
void lw_notes_forget(void);

#endif
