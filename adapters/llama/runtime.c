/* llama.cpp as a runtime: one run reads a prompt, and then generates token by token. */
#include "worker/runtime.h"

#include "api.h"
#include "context.h"
#include "facts.h"
#include "log.h"
#include "node_times.h"
#include "params.h"
#include "script.h"

#include "worker/status.h"
#include "worker/threads.h"

#include "base/hash.h"

#include <lapwing/base.h>

#include <stdlib.h>
#include <string.h>

enum {
    ALL_LAYERS = 999,
    LANES = 16
};

struct session {
    const struct worker_settings *settings;
    struct lw_llama_block model_params;
    struct text gpus, gpu_layers;
    struct context_request request;
    const struct llama_vocab *vocabulary;
    size_t vocabulary_size;
    struct script script;
    struct context context;
    struct node_times nodes;
    int64_t start_ns, first_ns, *next_ns; /* Of the last run. */
    volatile size_t chosen;               /* It is never fed back, and must still be worked out. */
};

static void close_session(struct session *session)
{
    context_close(&session->context);
    if (session->request.model)
        api.llama_model_free(session->request.model);
    script_free(&session->script);
    node_times_free(&session->nodes);
    free(session->next_ns);
    free(session);
}

static bool place_layers(struct session *session)
{
    uint64_t asked = session->settings->language.gpu_layers;
    session->gpus = api_gpus();
    session->model_params = api.llama_model_default_params();
    if (!session->gpus.length)
        return asked == 0 || asked == WORKER_UNSET ||
               STATUS_FAIL("--gpu-layers needs a GPU, and this llama.cpp finds none: give "
                           "--runtime-lib a build for yours, such as one with CUDA or Vulkan");
    session->request.uses_device = asked != 0;
    return params_set_gpu_layers(&session->model_params,
                                 asked == WORKER_UNSET ? ALL_LAYERS : (int32_t)asked) ||
           asked == WORKER_UNSET ||
           STATUS_FAIL("cannot set --gpu-layers, since this llama.cpp lays out its settings in an "
                       "unknown way: use another build with --runtime-lib, or a newer Lapwing");
}

static struct session *open_session(const struct worker_settings *settings,
                                    struct runtime_facts *facts)
{
    struct session *session = calloc(1, sizeof *session);
    if (!session) {
        status_set_error("out of memory");
        return NULL;
    }
    session->settings = settings;
    session->request.threads = settings->threads ? (int)settings->threads : threads_by_default();
    if ((session->request.threads <= LW_GGML_MAX_N_THREADS ||
         STATUS_FAIL("llama.cpp takes at most %d --threads", LW_GGML_MAX_N_THREADS)) &&
        script_open(&session->script, &settings->language) &&
        api_load(settings->runtime_lib, session->request.threads, facts) && place_layers(session) &&
        (!settings->times_operators || context_check_watching())) {
        facts->uses_device = session->request.uses_device;
        return session;
    }
    close_session(session);
    return NULL;
}

/* Only the log tells where the layers went. */
static bool check_layers(struct session *session, const struct log_news *news)
{
    uint64_t asked = session->settings->language.gpu_layers;
    if (!session->request.uses_device) {
        text_add(&session->gpu_layers, "0");
        return !session->gpus.length || news->gpu_layers <= 0 ||
               STATUS_FAIL("llama.cpp put layers on a GPU despite --gpu-layers 0");
    }
    if (news->gpu_layers < 0)
        text_add(&session->gpu_layers, "unknown: llama.cpp did not say");
    else
        text_add(&session->gpu_layers, "%ld of %ld, on %s", news->gpu_layers, news->layers,
                 session->gpus.bytes);
    return asked == WORKER_UNSET ||
           (news->gpu_layers > 0 &&
            news->gpu_layers == ((long)asked < news->layers ? (long)asked : news->layers)) ||
           STATUS_FAIL("llama.cpp did not follow --gpu-layers (%s): use another build with "
                       "--runtime-lib",
                       session->gpu_layers.bytes);
}

static bool load(struct session *session)
{
    log_take();
    session->request.model =
        api.llama_model_load_from_file(session->settings->model, session->model_params);
    struct log_news news = log_take();
    if (session->request.model)
        return check_layers(session, &news);
    if (strstr(news.errors.bytes, "unknown"))
        status_advise("a newer llama.cpp may know this model: name one with --runtime-lib");
    else if (session->request.uses_device)
        status_advise("if the GPU is the cause, lower --gpu-layers: 0 runs on the CPU alone");
    return STATUS_FAIL("llama.cpp cannot load the model: %s",
                       news.errors.length ? news.errors.bytes : "it gave no reason");
}

static bool check_watcher(struct session *session)
{
    return context_feed(&session->context, session->script.tokens, 1) &&
           context_rewind(&session->context) &&
           (session->nodes.was_called ||
            STATUS_FAIL("cannot time operators, since this llama.cpp does not call back for them: "
                        "leave out --operators, or use another build with --runtime-lib"));
}

static bool open_context(struct session *session)
{
    session->request.tokens = script_length(&session->script);
    return context_open(&session->context, &session->request) &&
           (!session->request.watcher || check_watcher(session)) &&
           context_mark(&session->context, session->script.tokens, session->script.depth);
}

static bool prepare(struct session *session, struct inputs *inputs)
{
    (void)inputs;
    struct script *script = &session->script;
    session->vocabulary = api.llama_model_get_vocab(session->request.model);
    session->vocabulary_size = (size_t)api.llama_vocab_n_tokens(session->vocabulary);
    session->next_ns = calloc(script->new_tokens + 1, sizeof *session->next_ns);
    if (!session->next_ns)
        return STATUS_FAIL("out of memory");
    if (!script_write(script, &session->settings->language, session->vocabulary) ||
        !open_context(session))
        return false;
    facts_record(session->request.model, &session->context, script, session->gpu_layers.bytes);
    return true;
}

/* The likeliest token. With one running maximum, each score would wait for the one before it. */
static size_t choose(const float *scores, size_t count)
{
    size_t best = 0, at = 0;
    float top = *scores;
    for (; at < count; at += LANES) {
        int beaten = at + LANES > count;
        for (size_t lane = 0; at + LANES <= count && lane < LANES; lane++)
            beaten |= scores[at + lane] > top;
        for (size_t i = at; beaten && i < at + LANES && i < count; i++)
            if (scores[i] > top)
                top = scores[best = i];
    }
    return best;
}

/* Feeds tokens and chooses the next. It gives the time since `stamp_ns`, and moves that on. */
static bool step(struct session *session, int32_t *tokens, uint32_t count, int64_t *stamp_ns,
                 int64_t *length_ns)
{
    const float *scores = context_feed(&session->context, tokens, count);
    if (!scores)
        return false;
    session->chosen = choose(scores, session->vocabulary_size);
    *length_ns = lapwing_now_ns() - *stamp_ns;
    *stamp_ns += *length_ns;
    return true;
}

static bool run(struct session *session)
{
    const struct script *script = &session->script;
    int32_t *tokens = script->tokens + script->depth;
    int64_t stamp_ns = session->start_ns = lapwing_now_ns();
    session->first_ns = -1;
    session->nodes.current = &session->nodes.stages[LW_STAGE_PROMPT];
    bool ok = !script->prompt_tokens ||
              step(session, tokens, script->prompt_tokens, &stamp_ns, &session->first_ns);
    session->nodes.current = &session->nodes.stages[LW_STAGE_GENERATION];
    for (uint32_t i = 0; ok && i < script->new_tokens; i++)
        ok = step(session, tokens + script->prompt_tokens + i, 1, &stamp_ns, &session->next_ns[i]);
    session->nodes.current = NULL;
    return ok;
}

static struct runtime_tokens last_tokens(const struct session *session)
{
    const struct script *script = &session->script;
    return (struct runtime_tokens){script->prompt_tokens, script->new_tokens, script->depth,
                                   session->first_ns, session->next_ns};
}

static bool reset(struct session *session)
{
    struct runtime_tokens tokens = last_tokens(session);
    return (!session->request.watcher ||
            node_times_end_run(&session->nodes, session->start_ns, &tokens)) &&
           context_rewind(&session->context);
}

/* The timed context may be too short, and goes first so that the two do not add up. */
static bool start_predicting(struct session *session, struct prediction_text *text)
{
    text->vocabulary_size = session->vocabulary_size;
    bool has_pieces = api.llama_vocab_type(session->vocabulary) != 0;
    for (int32_t token = 0; has_pieces && token < (int32_t)session->vocabulary_size; token++) {
        const char *piece = api.llama_vocab_get_text(session->vocabulary, token);
        text->vocabulary_hash = lw_hash_bytes(piece, strlen(piece), text->vocabulary_hash);
    }
    context_close(&session->context);
    session->request.tokens = PREDICTION_POSITIONS;
    return script_sample(session->vocabulary, text->tokens, PREDICTION_POSITIONS) &&
           context_open(&session->context, &session->request);
}

static const float *predict(struct session *session, int32_t token)
{
    return context_feed(&session->context, &token, 1);
}

static bool start_operators(struct session *session, const char *folder)
{
    (void)folder;
    session->request.watcher = node_times_watch;
    session->request.watcher_data = &session->nodes;
    return true;
}

/* Any callback makes the scheduler cut graphs up, and a context keeps its own for good. The new
 * one is warmed up, as the first was. */
static bool stop_operators(struct session *session)
{
    context_close(&session->context);
    session->request.watcher = NULL;
    return open_context(session) && run(session) && reset(session);
}

static bool read_operators(struct session *session, struct operator_events *events)
{
    *events = session->nodes.events;
    session->nodes.events = (struct operator_events){0};
    return true;
}

static const struct runtime_predictions predictions = {start_predicting, predict};
static const struct runtime_operators operators = {start_operators, stop_operators, read_operators};

const struct runtime runtime = {.name = "llama.cpp",
                                .open = open_session,
                                .load = load,
                                .prepare = prepare,
                                .run = run,
                                .reset = reset,
                                .close = close_session,
                                .tokens = last_tokens,
                                .predictions = &predictions,
                                .operators = &operators};
