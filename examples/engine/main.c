/* A small inference engine: worker threads take prompts from a queue and generate tokens.
 * It uses every Lapwing macro and the phase harness. Try `lapwing run -- engine [BATCHES]`. */
#include "model.h"

#include <lapwing/lapwing.h>

#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum {
    WORKERS = 2,
    DEFAULT_BATCHES = 50,
    NEW_TOKENS = 32
};

static const char *const prompts[] = {
    "where did the time go",
    "a lapwing nests on open ground and leads intruders away from its eggs",
    "count every call and time only a few of them",
    "the slowest run is often the first",
    "two threads share one set of weights but each keeps its own cache of keys and values",
    "measure before you tune",
};
enum {
    REQUESTS = sizeof prompts / sizeof *prompts
};

struct worker {
    struct engine *engine;
    pthread_t thread;
    struct sequence sequence;
};

struct engine {
    struct model *model;
    struct worker *workers;
    uint32_t batch;
    atomic_uint next_request;
    /* Summed over requests, so it does not depend on which worker took which. */
    _Atomic uint32_t checksum;
};

/* Too short to time on every call, so it is sampled. Its count is still exact. */
static uint32_t lookup(const char *word, size_t length)
{
    LAPWING_SCOPE_SAMPLED("lookup", 16);
    uint32_t hash = 0;
    for (size_t i = 0; i < length; i++)
        hash = hash * 31 + (unsigned char)word[i];
    return hash % VOCABULARY;
}

static size_t tokenize(const char *text, uint32_t *tokens, size_t capacity)
{
    LAPWING_SCOPE("tokenize");
    size_t count = 0;
    while (*text && count < capacity) {
        size_t length = strcspn(text, " ");
        tokens[count++] = lookup(text, length);
        text += length + strspn(text + length, " ");
    }
    return count;
}

/* Returns a hash of the generated tokens. */
static uint32_t generate(const struct model *model, struct sequence *sequence, const char *prompt,
                         uint32_t seed)
{
    LAPWING_SCOPE("request");
    uint32_t tokens[CONTEXT - NEW_TOKENS];
    size_t count = tokenize(prompt, tokens, CONTEXT - NEW_TOKENS);
    sequence->length = 0;
    for (size_t i = 0; i < count; i++)
        model_forward(model, sequence, tokens[i]);

    uint32_t hash = 0;
    for (int i = 0; i < NEW_TOKENS; i++) {
        uint32_t token = model_sample(model, sequence, &seed);
        model_forward(model, sequence, token);
        hash = hash * 31 + token;
    }
    return hash;
}

static void *serve(void *argument)
{
    struct worker *worker = argument;
    struct engine *engine = worker->engine;
    for (unsigned request = engine->next_request++; request < REQUESTS;
         request = engine->next_request++) {
        LAPWING_COUNTER("queue depth", REQUESTS - 1 - request);
        engine->checksum += generate(engine->model, &worker->sequence, prompts[request],
                                     engine->batch * REQUESTS + request);
    }
    return NULL;
}

static int load(void *context, uint64_t iteration)
{
    (void)iteration;
    struct engine *engine = context;
    engine->model = model_create();
    return engine->model ? 0 : 1;
}

static int prepare(void *context, uint64_t iteration)
{
    (void)iteration;
    struct engine *engine = context;
    engine->workers = malloc(WORKERS * sizeof *engine->workers);
    if (!engine->workers)
        return 1;
    for (int i = 0; i < WORKERS; i++)
        engine->workers[i] = (struct worker){.engine = engine};
    return 0;
}

static int run_batch(void *context, uint64_t iteration)
{
    struct engine *engine = context;
    struct worker *workers = engine->workers;
    engine->batch = (uint32_t)iteration;
    engine->next_request = 0;
    int started = 0;
    while (started < WORKERS &&
           pthread_create(&workers[started].thread, NULL, serve, &workers[started]) == 0)
        started++;

    /* Without this, the time spent blocked would show as the phase's own work. */
    LAPWING_SCOPE("wait for workers");
    for (int i = 0; i < started; i++)
        pthread_join(workers[i].thread, NULL);
    return started == WORKERS ? 0 : 1;
}

static bool run_phase(const char *name, lapwing_run_callback callback, struct engine *engine,
                      uint64_t runs)
{
    lapwing_phase_options options = LAPWING_INIT(lapwing_phase_options);
    options.runs = runs;
    int error = lapwing_phase_run(name, callback, engine, &options, NULL);
    if (error)
        fprintf(stderr, "engine: %s: %s\n", name, lapwing_strerror(error));
    return !error;
}

static void unload(struct engine *engine)
{
    LAPWING_PHASE("unload");
    free(engine->workers);
    free(engine->model);
}

int main(int argc, char **argv)
{
    char *rest = NULL;
    long batches = argc > 1 ? strtol(argv[1], &rest, 10) : DEFAULT_BATCHES;
    if (argc > 2 || batches < 1 || (rest && *rest)) {
        fprintf(stderr, "usage: engine [BATCHES]\n");
        return 2;
    }

    struct engine engine = {0};
    bool done = run_phase("load", load, &engine, 1) && run_phase("prepare", prepare, &engine, 1) &&
                run_phase("warmup", run_batch, &engine, 1) &&
                run_phase("execute", run_batch, &engine, (uint64_t)batches);
    unload(&engine);
    if (!done)
        return 1;
    printf("engine: %ld batches of %d requests on %d threads, checksum %08" PRIx32 "\n", batches,
           REQUESTS, WORKERS, (uint32_t)engine.checksum);
    return 0;
}
