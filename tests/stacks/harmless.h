/* Checks of all that a program can see, which hold whether or not it is being sampled. */
#ifndef LW_TESTS_STACKS_HARMLESS_H
#define LW_TESTS_STACKS_HARMLESS_H

#include "truth.h"

#include <signal.h>
#include <stdbool.h>

/* Runs for long enough to be sampled now and then, and checks errno and the registers. */
void work(void);

bool is_same_mask(const sigset_t *a, const sigset_t *b);
bool has_mask(const sigset_t *expected);

/* How many descriptors are open. */
int count_descriptors(void);
extern char first_descriptors[]; /* That count at the program's start, in decimal. */

void check_transfers(void);
void check_waits(void);

/* Only one thread at a time calls these. */
void check_masks(void);
void check_own_urgent_signal(void);
void check_urgent_signals_on_tick(void);
void check_stacks(void);

void check_children(char *program);
int run_as_child(const char *state, const char *descriptors);

#endif
