/* Telling the command, and through it the user, how the worker is doing. */
#ifndef LW_ONNXRUNTIME_STATUS_H
#define LW_ONNXRUNTIME_STATUS_H

#include <stdbool.h>
#include <stdint.h>

/* Maps the command's status file. Call it before the others. */
bool status_attach(const char *descriptor);

/* Begins a phase of `runs` runs, and forgets the advice. */
void status_enter(const char *phase, uint64_t runs);

/* Redraws the progress line, ten times a second at most and only on a terminal. */
void status_progress(uint64_t runs_done);

/* What the user should try if the worker fails or crashes from now on. */
void status_advise(const char *advice);
void status_advise_also(const char *advice);

/* Notes that the recording now holds a timed run, and is worth reading whatever follows. */
void status_measured(void);

/* Records why the worker is giving up, unless that is already known. */
void status_set_error(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The same, as an expression that is false. */
#define STATUS_FAIL(...) (status_set_error(__VA_ARGS__), false)

void status_finish(void);

#endif
