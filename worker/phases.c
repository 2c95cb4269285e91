#include "worker/phases.h"

#include "worker/inputs/advice.h"
#include "worker/outputs.h"
#include "worker/status.h"

#include "api/private.h"

#include <lapwing/resources.h>

#include <time.h>

enum {
    /* The kernel adds a running thread's time to the process's only at its ticks. */
    IDLE_WATCH_NS = 20 * 1000 * 1000
};

struct server {
    struct model *model;
    const char *within;
    bool reads_gpu;
    struct worker_request request; /* The one in hand. */
};

static int load(void *context, uint64_t iteration)
{
    (void)iteration;
    return !runtime.load(((struct server *)context)->model->session);
}

static int prepare(void *context, uint64_t iteration)
{
    (void)iteration;
    struct model *model = ((struct server *)context)->model;
    return !runtime.prepare(model->session, &model->inputs);
}

static int infer(void *context, uint64_t iteration)
{
    (void)iteration;
    return !runtime.run(((struct server *)context)->model->session);
}

static int reset(void *context, uint64_t iteration)
{
    (void)iteration;
    return !runtime.reset(((struct server *)context)->model->session);
}

static int lead_in(void *context, uint64_t iteration)
{
    const struct server *server = context;
    return server->request.lead_in && (infer(context, iteration) || reset(context, iteration));
}

static int64_t process_cpu_ns(void)
{
    struct timespec time;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    return (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

static void watch_idle(struct worker_reply *reply)
{
    int64_t from_ns = lapwing_now_ns(), cpu_from_ns = process_cpu_ns();
    nanosleep(&(struct timespec){.tv_nsec = IDLE_WATCH_NS}, NULL);
    reply->idle_cpu_ns = process_cpu_ns() - cpu_from_ns;
    reply->idle_ns = lapwing_now_ns() - from_ns;
}

static void record_tokens(const struct session *session, uint64_t round)
{
    struct runtime_tokens tokens = runtime.tokens(session);
    lapwing_private_tokens(&(struct lw_tokens_record){.round = round,
                                                      .first_ns = tokens.first_ns,
                                                      .prompt_tokens = tokens.prompt_tokens,
                                                      .new_tokens = tokens.new_tokens,
                                                      .depth = tokens.depth},
                           tokens.next_ns);
}

/* Returns whether the next request is for another run of the same phase. */
static bool report(void *context, int64_t run_ns, int64_t cpu_ns)
{
    struct server *server = context;
    struct worker_request last = server->request;
    struct worker_reply reply = {run_ns, cpu_ns, -1, -1, -1, -1, false};
    if (last.kind == WORKER_REQUEST_TIMED && runtime.tokens)
        record_tokens(server->model->session, last.round);
    if (last.watch_idle)
        watch_idle(&reply);
    reply.peak_rss = lapwing_memory_hwm_bytes();
    reply.life_cpu_ns = process_cpu_ns();
    server->request = status_exchange(&reply);
    return server->request.kind == last.kind;
}

static bool run_phase(struct server *server, const char *name, lapwing_run_callback callback)
{
    lapwing_phase_options options = LAPWING_INIT(lapwing_phase_options);
    struct lw_phase_guide guide = {.within = server->within};
    options.runs = 1;
    status_enter(name);
    if (callback == infer) {
        options.runs = UINT64_MAX;
        options.after = reset;
        guide.before = lead_in;
        guide.next = report;
        advice_for_inputs(&server->model->inputs);
    }
    /* Reading these stalls the runtime, so no timed run is polled. Only execute can be repeated.
     * A language model's run is long, and keeps the memory that it takes. */
    bool repeats = server->request.kind == WORKER_REQUEST_TIMED && !runtime.tokens;
    options.pss = repeats ? LAPWING_READ_EXTRA_RUN : LAPWING_READ_ENDS;
    options.gpu_memory = server->reads_gpu ? options.pss : LAPWING_READ_NEVER;
    int error = lw_phase_run_guided(name, callback, server, &options, guide, NULL);
    return !error || STATUS_FAIL("%s", lapwing_strerror(error));
}

/* It takes one more run. */
static bool share_outputs(const struct model *model, const struct worker_orders *orders)
{
    if (runtime.predictions)
        return (orders->candidate == 0 ? predictions_save : predictions_compare)(model->session,
                                                                                 orders->outputs);
    struct outputs outputs = {.inputs_fingerprint = inputs_fingerprint(&model->inputs)};
    bool ok = runtime.run(model->session) && runtime.outputs(model->session, &outputs) &&
              (orders->candidate == 0 ? outputs_save : outputs_compare)(&outputs, orders->outputs);
    outputs_free(&outputs);
    return ok;
}

bool phases_serve(struct model *model, const struct worker_orders *orders, const char *within)
{
    struct server server = {.model = model,
                            .within = within,
                            .reads_gpu = model->uses_device && model->settings->may_read_gpus};
    if (!run_phase(&server, "load", load) || !run_phase(&server, "prepare", prepare))
        return false;
    report(&server, -1, -1);
    if (server.request.kind == WORKER_REQUEST_WARMUP && !run_phase(&server, "warmup", infer))
        return false;
    if (server.request.kind != WORKER_REQUEST_TIMED)
        return true;
    return run_phase(&server, "execute", infer) &&
           (orders->outputs < 0 || share_outputs(model, orders));
}
