/* A scope whose outermost level in a CUDA context, over all threads, starts and stops NVIDIA's
 * profiler there. */
#include "base/hash.h"
#include "os/os.h"
#include "record/gpu_log.h"
#include "record/key_table.h"
#include "record/notes.h"
#include "record/recorder.h"
#include "record/store.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>

enum {
    NOT_INITIALIZED = 3,
    INVALID_CONTEXT = 201,
    TOO_MANY_CONTEXTS = -1,
    CONTEXT_LIMIT = 256,
    TEXT_LIMIT = 1024 /* Of names and info texts, since each takes room in the recording. */
};

/* A token has the scope's in its low half, then its context's place, this bit, and the recorder's
 * generation. */
#define PLACE_SHIFT 32
#define OPENED_SHIFT 40
#define GENERATION_SHIFT 41

typedef struct CUctx_st *cuda_context;

static struct {
    int (*start)(void);
    int (*stop)(void);
    int (*current)(cuda_context *);
    int (*push)(cuda_context);
    int (*pop)(cuda_context *);
} cuda;

struct profiled {
    cuda_context context; /* Null for a free place. */
    uint64_t open;
};

static struct ranges {
    pthread_mutex_t lock; /* Held across the driver's calls, so that they keep their order. */
    /* The first counts ranges that opened without a context. Any may be theirs, so they keep all
     * on. */
    struct profiled places[CONTEXT_LIMIT];
    size_t used;               /* The last place that has ever had a context. */
    struct lw_key_table texts; /* Under the store lock. */
} ranges = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* The parent's ranges and its context are not the child's. */
static void after_fork_in_child(void)
{
    ranges = (struct ranges){.lock = PTHREAD_MUTEX_INITIALIZER};
}

#define BIND(field, symbol) ((field) = (__typeof__(field))lw_os_library_find(library, symbol))

/* cuInit is left to the program: a process that has called it cannot hand CUDA to a fork. */
static void load(void)
{
    pthread_atfork(NULL, NULL, after_fork_in_child);
    void *library = lw_os_library_load("libcuda.so.1");
    if (library && BIND(cuda.stop, "cuProfilerStop") && BIND(cuda.push, "cuCtxPushCurrent_v2") &&
        BIND(cuda.pop, "cuCtxPopCurrent_v2") && BIND(cuda.current, "cuCtxGetCurrent"))
        BIND(cuda.start, "cuProfilerStart");
}

static cuda_context current_context(void)
{
    cuda_context context = NULL;
    return cuda.current(&context) == 0 ? context : NULL;
}

static void warn_of(int error)
{
    if (error == NOT_INITIALIZED || error == INVALID_CONTEXT)
        lw_gpu_log_warn(LW_GPU_WARNING_PROFILER, "there was no CUDA context");
    else if (error == TOO_MANY_CONTEXTS)
        lw_gpu_log_warn(LW_GPU_WARNING_PROFILER, "ranges were open in 255 other contexts");
    else if (error)
        lw_gpu_log_warn(LW_GPU_WARNING_PROFILER, "the CUDA driver gave an error");
}

/* Gives 0 if it has none. A null `context` finds a free place. */
static size_t place_of(cuda_context context)
{
    for (size_t place = 1; place <= ranges.used + 1 && place < CONTEXT_LIMIT; place++)
        if (ranges.places[place].context == context)
            return place;
    return 0;
}

static bool is_any_started(void)
{
    for (size_t place = 1; place <= ranges.used; place++)
        if (ranges.places[place].context)
            return true;
    return false;
}

/* Gives the context's place, or 0 with an `error`. */
static size_t start_in(cuda_context context, int *error)
{
    size_t place = place_of(NULL);
    *error = place ? cuda.start() : TOO_MANY_CONTEXTS;
    if (*error)
        return 0;
    ranges.places[place].context = context;
    ranges.used = place > ranges.used ? place : ranges.used;
    return place;
}

/* If the outermost range came before CUDA was first used, an inner one tries again. */
static size_t enter(void)
{
    int error = 0;
    cuda_context context = current_context();
    pthread_mutex_lock(&ranges.lock);
    size_t place = context ? place_of(context) : 0;
    if (context && !place)
        place = start_in(context, &error);
    else if (!context && !is_any_started())
        error = INVALID_CONTEXT;
    ranges.places[place].open++;
    pthread_mutex_unlock(&ranges.lock);
    warn_of(error);
    return place;
}

/* The last range to end may be in another context, or in none. */
static int stop_in(cuda_context context)
{
    if (context == current_context())
        return cuda.stop();
    int error = cuda.push(context);
    if (error)
        return error;
    error = cuda.stop();
    cuda.pop(&context);
    return error;
}

static void leave(size_t place)
{
    int error = 0;
    pthread_mutex_lock(&ranges.lock);
    ranges.places[place].open--;
    for (size_t i = 1; i <= ranges.used && !ranges.places[0].open; i++) {
        struct profiled *each = &ranges.places[i];
        if (!each->context || each->open)
            continue;
        int failure = stop_in(each->context);
        error = failure ? failure : error;
        each->context = NULL;
    }
    pthread_mutex_unlock(&ranges.lock);
    warn_of(error);
}

static uint64_t key_of(const char *text, uint64_t seed)
{
    return lw_hash_bytes(text, strnlen(text, LW_NAME_LIMIT), seed) | 1;
}

/* Under the store lock. Returns whether the key is new, and has room. */
static bool add_text(uint64_t key)
{
    return ranges.texts.count < TEXT_LIMIT && !lw_key_table_get(&ranges.texts, key) &&
           lw_key_table_put(&ranges.texts, key, &ranges);
}

static void add_fact(const char *name, const char *info)
{
    char key[160];
    char value[LW_NAME_LIMIT + 1];
    snprintf(key, sizeof key, "gpu range %s", name);
    snprintf(value, sizeof value, "%s", info);
    lw_notes_add(LW_RECORD_FACT, key, value);
}

/* A name's first info is a fact of the report, and every info marks the timeline. */
static void show_info(const char *name, const char *info)
{
    static lapwing_site_ site = {LAPWING_SITE_VARIES_};
    uint64_t name_key = key_of(name, 0);
    uint64_t key = key_of(info, name_key);
    bool known = lw_key_table_get(&ranges.texts, key);
    if (!known) {
        lw_store_lock();
        if (add_text(name_key))
            add_fact(name, info);
        add_text(key);
        known = lw_key_table_get(&ranges.texts, key);
        lw_store_unlock();
    }
    if (known)
        lapwing_instant_(&site, info);
}

static uint64_t token_mark(void)
{
    return (uint64_t)lw_recorder_generation() << GENERATION_SHIFT | 1ULL << OPENED_SHIFT;
}

/* The driver's calls can be slow under a profiler, so they stay outside the scope. */
uint64_t lapwing_gpu_range_open_(const char *name, const char *info)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    int saved_errno = errno;
    pthread_once(&once, load);
    uint64_t place = cuda.start ? enter() : 0;
    uint32_t scope = LW_LOAD(lapwing_on_) ? lapwing_scope_open_dynamic_(name) : 0;
    if (scope && name && info && *info)
        show_info(name, info);
    errno = saved_errno;
    return token_mark() | place << PLACE_SHIFT | scope;
}

void lapwing_gpu_range_close_(uint64_t token)
{
    int saved_errno = errno;
    if ((uint32_t)token)
        lapwing_scope_close_((uint32_t)token);
    if (cuda.start && token >> OPENED_SHIFT == token_mark() >> OPENED_SHIFT)
        leave((token >> PLACE_SHIFT) % CONTEXT_LIMIT);
    errno = saved_errno;
}
