#include "context.h"

#include "api.h"
#include "log.h"
#include "params.h"

#include "worker/status.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#define OTHER_BUILD "use another build with --runtime-lib, or a newer Lapwing"

/* The library writes to all of a new cache. Under this limit one that can never fit is refused,
 * where a kernel that overcommits would grant it and then kill something. */
static struct llama_context *create_within_memory(const struct context_request *request,
                                                  const struct lw_llama_block *params)
{
    struct rlimit before;
    struct sysinfo machine;
    bool limits =
        !request->uses_device && getrlimit(RLIMIT_DATA, &before) == 0 && sysinfo(&machine) == 0;
    rlim_t bytes = limits ? (rlim_t)machine.totalram * machine.mem_unit : 0;
    limits = limits && bytes < before.rlim_cur &&
             setrlimit(RLIMIT_DATA, &(struct rlimit){bytes, before.rlim_max}) == 0;
    struct llama_context *handle = api.llama_init_from_model(request->model, *params);
    if (limits)
        setrlimit(RLIMIT_DATA, &before);
    return handle;
}

bool context_check_watching(void)
{
    struct lw_llama_block params = api.llama_context_default_params();
    return params_set_watcher(&params, NULL, NULL) ||
           STATUS_FAIL("cannot time operators, since this llama.cpp lays out its settings in an "
                       "unknown way: leave out --operators, or " OTHER_BUILD);
}

static bool create(struct context *context, const struct context_request *request)
{
    struct lw_llama_block params = api.llama_context_default_params();
    if (!params_set_context_size(&params, request->tokens))
        return STATUS_FAIL("cannot set the size of the context, since this llama.cpp lays out its "
                           "settings in an unknown way: " OTHER_BUILD);
    context->has_f16_cache = params_have_f16_cache(&params);
    params_trim_window(&params);
    params_set_watcher(&params, request->watcher, request->watcher_data);
    log_take();
    context->handle = create_within_memory(request, &params);
    if (!context->handle) {
        struct text what = {0};
        text_add(&what, "cannot make a context of %u tokens", request->tokens);
        status_advise("if memory is short, lower --context-depth, --prompt-tokens or --new-tokens");
        return log_fail(what.bytes);
    }
    struct log_news news = log_take();
    context->flash_attention = news.flash_attention;
    context->keeps_whole_window = news.keeps_whole_window;
    /* It rounds the size up. */
    uint32_t size = api.llama_n_ctx(context->handle);
    return (size >= request->tokens && size - request->tokens <= 256) ||
           STATUS_FAIL("llama.cpp made a context of %u tokens when asked for %u: " OTHER_BUILD,
                       size, request->tokens);
}

/* Without a pool, a build that has no OpenMP starts its threads again for every token. */
static bool start_threads(struct context *context, int threads)
{
    alignas(max_align_t) unsigned char room[LW_GGML_THREADPOOL_PARAMS_ROOM] = {0};
    api.ggml_threadpool_params_init((void *)room, threads);
    context->pool = api.ggml_threadpool_new((void *)room);
    if (!context->pool)
        return log_fail("cannot start llama.cpp's threads");
    api.llama_attach_threadpool(context->handle, context->pool, NULL);
    api.llama_set_n_threads(context->handle, threads, threads);
    return true;
}

bool context_open(struct context *context, const struct context_request *request)
{
    if (!create(context, request))
        return false;
    if (api.llama_model_has_encoder(request->model) || !api.llama_get_memory(context->handle))
        return STATUS_FAIL("the model is an encoder, or has one, and only models that continue a "
                           "text token by token can be timed");
    return start_threads(context, request->threads);
}

void context_close(struct context *context)
{
    if (context->handle)
        api.llama_free(context->handle);
    if (context->pool)
        api.ggml_threadpool_free(context->pool);
    if (context->marked_tokens)
        close(context->marked_cache);
    *context = (struct context){0};
}

const float *context_feed(struct context *context, int32_t *tokens, uint32_t count)
{
    uint32_t most = api.llama_n_batch(context->handle);
    for (uint32_t done = 0; done < count; done += most) {
        int32_t size = (int32_t)(count - done < most ? count - done : most);
        if (api.llama_decode(context->handle, api.llama_batch_get_one(tokens + done, size)) != 0) {
            log_fail("llama.cpp could not run the model");
            return NULL;
        }
    }
    api.llama_synchronize(context->handle);
    const float *scores = api.llama_get_logits_ith(context->handle, -1);
    if (!scores)
        log_fail("the model predicts no tokens");
    return scores;
}

static struct text path_of(int file)
{
    struct text path = {0};
    text_add(&path, "/proc/self/fd/%d", file);
    return path;
}

/* A recurrent state or a sliding window cannot drop its last tokens, so the cache is copied. In a
 * file, the copy does not count as the model's memory. */
bool context_mark(struct context *context, int32_t *tokens, uint32_t count)
{
    if (!count)
        return true;
    if (!context_feed(context, tokens, count))
        return false;
    context->marked_cache = memfd_create("lapwing-cache", MFD_CLOEXEC);
    if (context->marked_cache < 0)
        return STATUS_FAIL("cannot keep a copy of the cache: %s", strerror(errno));
    context->marked_tokens = count;
    struct text path = path_of(context->marked_cache);
    return (api.llama_state_seq_save_file(context->handle, path.bytes, 0, tokens, 0) ||
            log_fail("cannot keep a copy of the cache")) &&
           context_rewind(context);
}

bool context_rewind(struct context *context)
{
    struct llama_memory_i *cache = api.llama_get_memory(context->handle);
    api.llama_memory_clear(cache, false);
    int32_t token;
    size_t count;
    if (context->marked_tokens &&
        !api.llama_state_seq_load_file(context->handle, path_of(context->marked_cache).bytes, 0,
                                       &token, 0, &count))
        return log_fail("cannot put the cache back for the next run");
    int64_t held = (int64_t)api.llama_memory_seq_pos_max(cache, 0) + 1;
    return held == context->marked_tokens ||
           STATUS_FAIL("the cache holds %lld tokens before a run, and should hold %u",
                       (long long)held, context->marked_tokens);
}
