/* A scope whose outermost level, over all threads, starts and stops NVIDIA's profiler. */
#include "os/os.h"
#include "record/gpu_log.h"
#include "record/key_table.h"
#include "record/notes.h"
#include "record/recorder.h"
#include "record/store.h"
#include "stats/hash.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>

enum {
    NOT_INITIALIZED = 3,
    INVALID_CONTEXT = 201,
    TEXT_LIMIT = 1024 /* Of names and info texts, since each takes room in the recording. */
};

/* A token has the scope's in its low half, then this bit, then the recorder's generation. */
#define OPENED (1ULL << 32)
#define GENERATION_SHIFT 33

typedef struct CUctx_st *cuda_context;

static struct {
    int (*start)(void);
    int (*stop)(void);
    int (*current)(cuda_context *);
    int (*push)(cuda_context);
    int (*pop)(cuda_context *);
} cuda;

static struct ranges {
    pthread_mutex_t lock; /* Held across the driver's calls, so that they keep their order. */
    uint64_t open;
    bool started;
    cuda_context context;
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
    if (!library || !BIND(cuda.stop, "cuProfilerStop"))
        return;
    BIND(cuda.start, "cuProfilerStart");
    if (BIND(cuda.push, "cuCtxPushCurrent_v2") && BIND(cuda.pop, "cuCtxPopCurrent_v2"))
        BIND(cuda.current, "cuCtxGetCurrent");
}

static cuda_context current_context(void)
{
    cuda_context context = NULL;
    return cuda.current && cuda.current(&context) == 0 ? context : NULL;
}

static void warn_of(int error)
{
    if (error == NOT_INITIALIZED || error == INVALID_CONTEXT)
        lw_gpu_log_warn(LW_GPU_WARNING_PROFILER, "there was no CUDA context");
    else if (error)
        lw_gpu_log_warn(LW_GPU_WARNING_PROFILER, "the CUDA driver gave an error");
}

/* If the outermost range came before CUDA was first used, an inner one tries again. */
static void enter(void)
{
    int error = 0;
    pthread_mutex_lock(&ranges.lock);
    ranges.open++;
    if (!ranges.started) {
        error = cuda.start();
        ranges.started = !error;
        ranges.context = current_context();
    }
    pthread_mutex_unlock(&ranges.lock);
    warn_of(error);
}

/* Profiling belongs to a context, and the last range to end may be in another, or in none. */
static void leave(void)
{
    int error = 0;
    pthread_mutex_lock(&ranges.lock);
    if (--ranges.open == 0 && ranges.started) {
        bool pushed =
            ranges.context && ranges.context != current_context() && cuda.push(ranges.context) == 0;
        error = cuda.stop();
        if (pushed)
            cuda.pop(&ranges.context);
        ranges.started = false;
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
    return (uint64_t)lw_recorder_generation() << GENERATION_SHIFT | OPENED;
}

/* The driver's calls can be slow under a profiler, so they stay outside the scope. */
uint64_t lapwing_gpu_range_open_(const char *name, const char *info)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    int saved_errno = errno;
    pthread_once(&once, load);
    if (cuda.start)
        enter();
    uint32_t scope = LW_LOAD(lapwing_on_) ? lapwing_scope_open_dynamic_(name) : 0;
    if (scope && name && info && *info)
        show_info(name, info);
    errno = saved_errno;
    return token_mark() | scope;
}

void lapwing_gpu_range_close_(uint64_t token)
{
    int saved_errno = errno;
    if ((uint32_t)token)
        lapwing_scope_close_((uint32_t)token);
    if (cuda.start && token >> 32 == token_mark() >> 32)
        leave();
    errno = saved_errno;
}
