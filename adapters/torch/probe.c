#include "probe.h"

#include "abi.h"

#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define OPERATOR "aten::clone"

static const int fatal_signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGABRT};
enum {
    FATAL_SIGNALS = sizeof fatal_signals / sizeof *fatal_signals
};

static struct {
    volatile long thread;
    volatile bool has_finished;
    int starts, ends, frees;
    struct sigaction programs_actions[FATAL_SIGNALS];
} probe;

static void count_free(struct torch_context *context)
{
    (void)context;
    probe.frees++;
}

static const struct torch_context_methods methods = {NULL, count_free};
static struct torch_context own_context = {&methods};

static struct torch_context *count_start(const struct torch_record *record)
{
    if (strcmp(torch_calls.name(record), OPERATOR) != 0 || torch_calls.is_async(record))
        return NULL;
    probe.starts++;
    return &own_context;
}

TORCH_DEFINE_START(probe_start, count_start)

static void count_end(const struct torch_record *record, struct torch_context *context)
{
    probe.ends += context == &own_context && strcmp(torch_calls.name(record), OPERATOR) == 0;
}

static void *run_operator(void *unused)
{
    probe.thread = syscall(SYS_gettid);
    uint64_t handle =
        torch_calls.add_thread_callback(torch_callback_of((void (*)(void))probe_start, count_end));
    void *tensor, *copy;
    if (torch_calls.make_tensor(1, &tensor) == 0) {
        if (torch_calls.clone_tensor(tensor, &copy) == 0)
            torch_calls.free_tensor(copy);
        torch_calls.free_tensor(tensor);
    }
    torch_calls.remove_callback(handle);
    probe.has_finished = true;
    return unused;
}

static void restore_actions(void)
{
    for (size_t i = 0; i < FATAL_SIGNALS; i++)
        sigaction(fatal_signals[i], &probe.programs_actions[i], NULL);
}

/* The probe's thread ends without its destructors, which would meet the same damage. Any other
 * thread's signal is the program's. */
static void end_probe(int number)
{
    if (syscall(SYS_gettid) == probe.thread)
        syscall(SYS_exit, 0);
    restore_actions();
    raise(number);
}

const char *probe_hook(void)
{
    const struct sigaction action = {.sa_handler = end_probe};
    for (size_t i = 0; i < FATAL_SIGNALS; i++)
        sigaction(fatal_signals[i], &action, &probe.programs_actions[i]);
    pthread_t thread;
    bool ran = pthread_create(&thread, NULL, run_operator, NULL) == 0;
    if (ran)
        pthread_join(thread, NULL);
    restore_actions();
    if (!ran)
        return "no thread could be started to test its hook";
    if (!probe.has_finished)
        return "its hook crashed in a test";
    if (probe.starts != 1 || probe.ends != 1 || probe.frees != 1)
        return "its hook missed an operator in a test";
    return NULL;
}
