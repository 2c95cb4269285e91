#include "worker/operators.h"

#include "worker/inputs/advice.h"
#include "worker/operator_scopes.h"
#include "worker/status.h"

#include "api/private.h"

#include <lapwing/resources.h>

/* The profiler keeps its events in memory, at over a kilobyte each. */
#define MOST_GROWTH_BYTES (32 << 20)

struct pass {
    struct model *model;
    struct operator_runs runs;
    int64_t warm_rss;
};

static bool load(struct model *model, const char *folder)
{
    if (!runtime.operators->start(model->session, folder))
        return false;
    /* A language model's scheduler waits for the device after each node. */
    if (model->uses_device && !runtime.tokens)
        lapwing_private_warn("operators_on_host",
                             "Operator times are the host's, so they leave out work that a device "
                             "finishes later. Use the device's own profiler for its kernels.");
    return runtime.load(model->session) && runtime.prepare(model->session, &model->inputs);
}

static void note_stages(const struct session *session, struct operator_runs *runs,
                        struct operator_run *run)
{
    struct runtime_tokens tokens = runtime.tokens(session);
    runs->stage_tokens[LW_STAGE_PROMPT] = tokens.prompt_tokens;
    runs->stage_tokens[LW_STAGE_GENERATION] = tokens.new_tokens;
    for (enum lw_stage stage = 0; stage < LW_STAGES; stage++)
        run->stage_ns[stage] = runtime_stage_ns(&tokens, stage);
}

static bool run_once(struct pass *pass, enum worker_request_kind kind, struct worker_reply *reply)
{
    struct operator_runs *runs = &pass->runs;
    if (runs->count == MOST_OPERATOR_RUNS)
        return STATUS_FAIL("the command is from another version of Lapwing: install again");
    struct operator_run *run = &runs->items[runs->count++];
    run->kind = kind;
    run->start_ns = lapwing_now_ns();
    bool ok = runtime.run(pass->model->session);
    run->end_ns = lapwing_now_ns();
    reply->wall_ns = run->end_ns - run->start_ns;
    if (ok && runtime.tokens)
        note_stages(pass->model->session, runs, run);
    return ok && runtime.reset(pass->model->session);
}

/* The runtime's own buffers grow until the warm-up ends. */
static bool is_full(struct pass *pass, enum worker_request_kind kind)
{
    int64_t rss = lapwing_memory_rss_bytes();
    if (kind == WORKER_REQUEST_WARMUP)
        pass->warm_rss = rss;
    return kind == WORKER_REQUEST_PROFILED && rss - pass->warm_rss > MOST_GROWTH_BYTES;
}

/* Answers requests up to those of kind `last`, and leaves the next in `request`. */
static bool serve(struct pass *pass, struct worker_request *request, enum worker_request_kind last)
{
    while (request->kind <= last) {
        struct worker_reply reply = {-1, -1, -1, -1, -1, -1, false};
        if ((request->lead_in && !run_once(pass, WORKER_REQUEST_WARMUP, &reply)) ||
            !run_once(pass, request->kind, &reply))
            return false;
        reply.is_full = is_full(pass, request->kind);
        *request = status_exchange(&reply);
    }
    return true;
}

static bool record(const struct pass *pass, const char *within)
{
    struct operator_events events = {0};
    bool ok = runtime.operators->read(pass->model->session, &events);
    operator_events_sort(&events);
    ok = ok && operator_scopes_record(&pass->runs, &events, within);
    operator_events_free(&events);
    return ok;
}

bool operators_serve(struct model *model, const char *folder, const char *within)
{
    status_enter("operators");
    if (!load(model, folder))
        return false;
    advice_for_inputs(&model->inputs);
    struct pass pass = {.model = model};
    struct worker_request request =
        status_exchange(&(struct worker_reply){-1, -1, -1, -1, -1, -1, false});
    return serve(&pass, &request, WORKER_REQUEST_PROFILED) &&
           runtime.operators->stop(model->session) &&
           serve(&pass, &request, WORKER_REQUEST_TIMED) && record(&pass, within);
}
