/* What the recorder's tests share: a fresh process each, a fake clock, and questions to a profile.
 */
#ifndef LW_TESTS_SUPPORT_H
#define LW_TESTS_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <lapwing/lapwing.h>

#include "profile/profile.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/types.h>
#include <time.h>

#define LENGTH(array) (sizeof(array) / sizeof *(array))
#define MICROSECOND 1000LL
#define MILLISECOND 1000000LL
#define SECOND 1000000000LL
#define MEBIBYTE (1LL << 20)

/* isolate.c
 *
 * The recorder starts once in a process, so each test is a `void f(void)` that runs in a forked
 * one, in an empty folder, with no LAPWING_* variable. It may change settings until it first
 * records. An assertion may fail on any thread, or in a further child. */
struct isolated_test {
    void (*body)(void);
    bool fake_clock;
};
void run_isolated(void **test);

#define ISOLATED_TEST(name, body, fake_clock)                   \
    {                                                           \
        name, run_isolated, NULL, NULL, &(struct isolated_test) \
        {                                                       \
            body, fake_clock                                    \
        }                                                       \
    }
/* The fake clock takes the fallback's paths, and the real one the cycle counter's. */
#define FAKE_CLOCK_TEST(body) ISOLATED_TEST(#body, body, true)
#define REAL_CLOCK_TEST(body) ISOLATED_TEST(#body, body, false)
#define BOTH_CLOCKS_TEST(body) \
    ISOLATED_TEST(#body " (fake clock)", body, true), ISOLATED_TEST(#body, body, false)

void set_setting(const char *name, const char *value);

/* A child runs `body` and then exits normally. `await_child` fails unless it did. */
pid_t start_child(void (*body)(void));
void await_child(pid_t child);

/* Runs `program` to its end in a child that records to RECORDING, and loads that folder. */
#define RECORDING "recording"
void record_program(void (*program)(void));

/* threads.c */
pthread_t start_thread(void (*body)(void));
void join_thread(pthread_t thread);
void run_thread(void (*body)(void));

/* fake_clock.c
 *
 * It stands in for every clock of the process, and moves only when told to or during a sleep.
 * With the real clock these do nothing. */
void use_fake_clock(void);
bool clock_is_fake(void);
uint64_t fake_clock_reads(void);
void spend(int64_t ns);                     /* On one core. */
void spend_on_cores(int64_t ns, int cores); /* 0 is idle. */
void spin_during_sleeps(int cores);

/* For clock_calls.c, which puts them in the system's place. */
int64_t read_fake_clock(clockid_t clock);
void sleep_on_fake_clock(clockid_t clock, int flags, int64_t ns);

/* random.c: a fixed sequence for each process. One thread at a time. */
uint64_t random_below(uint64_t bound);
double random_fraction(void); /* Above 0 and below 1. */

/* inspect.c
 *
 * `capture` and `load` set the profile that the other calls look at, and free the one before.
 * A path is names joined by '/'. Asking for what is not there fails the test. */
const struct lapwing_profile *capture(void);
const struct lapwing_profile *load(const char *path);
const struct lapwing_profile *profile(void);

bool has_scope(const char *path);
lapwing_scope_figures scope(const char *path);
lapwing_scope_figures flat(const char *name);
const struct lw_counter *counter(const char *name);
const char *warning(const char *code);

/* The whole tree in order, as "outer:2 outer/inner:5+1": ended calls, then any open ones. */
const char *tree_text(void);
#define assert_tree(expected) assert_string_equal(tree_text(), expected)

/* Every warning's code in order, as "missing_end stray_end". */
const char *warning_codes(void);
#define assert_warnings(expected) assert_string_equal(warning_codes(), expected)

void check_contains(const char *text, const char *part, const char *file, int line);
#define assert_contains(text, part) check_contains(text, part, __FILE__, __LINE__)

/* `tolerance` is a fraction of `expected`. */
void check_near(double actual, double expected, double tolerance, const char *file, int line);
#define assert_near(actual, expected, tolerance) \
    check_near((double)(actual), (double)(expected), tolerance, __FILE__, __LINE__)

/* A sanitizer has memory of its own, which blurs the figures of a process. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define SANITIZED true
#elif defined(__has_feature)
#define SANITIZED (__has_feature(address_sanitizer) || __has_feature(thread_sanitizer))
#else
#define SANITIZED false
#endif

/* Under qemu the kernel describes the emulator, which has threads of its own, and no ptrace. */
#define EMULATED (getenv("QEMU_LD_PREFIX") != NULL)

#endif
