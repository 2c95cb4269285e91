/* The recorder's life: its start on first use, a fork, and the process's exit. */
#ifndef LW_RECORD_RECORDER_H
#define LW_RECORD_RECORDER_H

#include <stdbool.h>
#include <stdint.h>

/* Starts it if need be. Returns false if recording is off or no memory could be had. */
bool lw_recorder_start(void);

/* Starts it for `lapwing run` or `bench`, whatever the settings. Returns 0 or an errno. */
int lw_recorder_start_launcher(const char *folder);

/* Removes the launcher's file, when its command could not be started. */
void lw_recorder_discard_launcher(void);

/* Changes in a forked child, where no pointer into the parent's recording is good. */
uint32_t lw_recorder_generation(void);

/* In a forked child, while no other thread is inside the recorder. */
void lw_recorder_forget_parent(void);

/* Brings the header's time, CPU and peak memory up to date. */
void lw_recorder_note_usage(void);

/* Adds a warning if the file has gone, which only this process can still tell. */
void lw_recorder_check_file(void);

/* Excludes folds and resets, so that no node changes hands. Take it before the store lock. */
void lw_recorder_lock_trees(void);
bool lw_recorder_try_lock_trees(void);
void lw_recorder_unlock_trees(void);

#endif
