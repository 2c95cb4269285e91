/* A host whose own allocator has scopes under its lock, takes that lock to fork, and can fail. */
#include "host.h"

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
void *__libc_malloc(size_t bytes);
void *__libc_calloc(size_t count, size_t bytes);
void *__libc_realloc(void *old, size_t bytes);
void __libc_free(void *old);

static pthread_mutex_t heap = PTHREAD_MUTEX_INITIALIZER;
static bool is_timed, needs_room;
static atomic_long calls, failing_call = -1;

static void lock_heap(void)
{
    pthread_mutex_lock(&heap);
}

static void unlock_heap(void)
{
    pthread_mutex_unlock(&heap);
}

/* Returns whether this call may have memory. */
static bool enter_heap(void)
{
    lock_heap();
    if (is_timed)
        call("heap");
    if (needs_room)
        lapwing_timeline_clear(); /* It takes the lock that a scope needs to get memory. */
    bool fails = calls++ == failing_call;
    unlock_heap();
    if (fails)
        errno = ENOMEM;
    return !fails;
}

void *malloc(size_t bytes)
{
    return enter_heap() ? __libc_malloc(bytes) : NULL;
}

void *calloc(size_t count, size_t bytes)
{
    return enter_heap() ? __libc_calloc(count, bytes) : NULL;
}

void *realloc(void *old, size_t bytes)
{
    return enter_heap() ? __libc_realloc(old, bytes) : NULL;
}

void free(void *old)
{
    lock_heap();
    if (is_timed)
        call("free");
    unlock_heap();
    __libc_free(old);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

/* Before any library's constructor, as an allocator's first call is. */
static void start_heap(void)
{
    pthread_atfork(lock_heap, unlock_heap, unlock_heap);
}
__attribute__((section(".preinit_array"), used)) static void (*const early)(void) = start_heap;

static void *allocate_once(void *unused)
{
    void *volatile block = malloc(1);
    free(block);
    return unused;
}

/* The first scope of the process, and of each thread, is inside the allocator. With the first 32
 * keys taken, glibc would allocate to set another. */
static void scopes_in_allocator(void)
{
    for (pthread_key_t key = 0; key < 40;)
        CHECK(pthread_key_create(&key, NULL) == 0);
    is_timed = true;
    for (int i = 0; i < 3000; i++)
        join(start_thread(allocate_once));
    {
        LAPWING_PHASE("load");
        allocate_once(NULL);
    }
    print_json();
}

static atomic_bool stopping;

static void *allocate_on(void *unused)
{
    while (!stopping)
        allocate_once(NULL);
    return unused;
}

static void fork_beside_allocator(void)
{
    is_timed = needs_room = true;
    pthread_t thread = start_thread(allocate_on);
    for (int i = 0; i < 100; i++) {
        pid_t child = fork_child();
        if (child == 0) {
            call("child");
            _exit(0);
        }
        await_child(child);
    }
    stopping = true;
    join(thread);
}

static int do_nothing(void *context, uint64_t iteration)
{
    (void)context, (void)iteration;
    return 0;
}

static FILE *sink;

static int run_phases(void)
{
    LAPWING_PHASE("block");
    lapwing_phase_options options = {.size = sizeof options, .runs = 100, .poll_memory = true};
    lapwing_phase_result result = LAPWING_INIT(lapwing_phase_result);
    int error = lapwing_phase_run("harness", do_nothing, NULL, &options, &result);
    lapwing_phase_result_free(&result);
    return error;
}

static int compare(void)
{
    lapwing_candidate candidates[] = {{"old", do_nothing, NULL, 0}, {"new", do_nothing, NULL, 0}};
    lapwing_bench_options options = {.size = sizeof options, .runs = 10, .warmup = 2};
    lapwing_bench_result results[2] = {LAPWING_INIT(lapwing_bench_result)};
    return lapwing_bench_compare("pair", candidates, 2, &options, results);
}

static int monitor_briefly(void)
{
    lapwing_monitor *monitor;
    int error = lapwing_monitor_create(NULL, &monitor);
    if (!error)
        error = lapwing_monitor_start(monitor);
    lapwing_monitor_free(monitor);
    return error;
}

static lapwing_format format;

static int print_or_save(void)
{
    if (format == LAPWING_FORMAT_CHROME || format == LAPWING_FORMAT_PERFETTO)
        return lapwing_timeline_save("trace", format);
    lapwing_report_options options = {.size = sizeof options, .format = format};
    return lapwing_report_print(sink, &options);
}

static int open_recording(void)
{
    lapwing_profile *profile = NULL;
    int error = lapwing_profile_open(getenv("LAPWING_OUTPUT"), &profile);
    lapwing_profile_free(profile);
    return error;
}

/* Fails its first allocation, then its second, until it has none left to fail. */
static void fail_each_allocation_of(int (*operation)(void))
{
    int refusals = 0;
    for (long skipped = 0; skipped == 0 || calls > failing_call; skipped++) {
        failing_call = calls + skipped;
        int error = operation();
        if (error && error != LAPWING_ERROR_MEMORY)
            dprintf(STDERR_FILENO, "allocation %ld gave: %s\n", skipped, lapwing_strerror(error));
        CHECK(!error || calls > failing_call);
        refusals += error != 0;
    }
    failing_call = -1;
    CHECK(refusals > 0);
}

static void failed_allocations(void)
{
    sink = fopen("/dev/null", "we");
    setvbuf(sink, NULL, _IONBF, 0);
    LAPWING_SCOPE("open");
    LAPWING_COUNTER("depth", 1);
    lapwing_stat_add_interval(lapwing_stat_get("set", "wait"), 0, lapwing_now_ns());
    for (int i = 0; i < 20; i++)
        lapwing_barrier_arrive(lapwing_barrier_get(NULL, "step", 2), i % 2, i / 2);
    CHECK(run_phases() == 0 && compare() == 0 && monitor_briefly() == 0);
    const lapwing_format formats[] = {
        LAPWING_FORMAT_TEXT,   LAPWING_FORMAT_JSON,       LAPWING_FORMAT_MARKDOWN,
        LAPWING_FORMAT_CSV,    LAPWING_FORMAT_FOLDED,     LAPWING_FORMAT_GBENCH,
        LAPWING_FORMAT_CHROME, LAPWING_FORMAT_PROMETHEUS, LAPWING_FORMAT_PERFETTO};
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++) {
        format = formats[i];
        fail_each_allocation_of(print_or_save);
    }
    fail_each_allocation_of(open_recording);
    fail_each_allocation_of(run_phases);
    fail_each_allocation_of(compare);
    fail_each_allocation_of(monitor_briefly);
}

SCENARIOS(SCENARIO(failed_allocations), SCENARIO(scopes_in_allocator),
          SCENARIO(fork_beside_allocator))
