#include "operators.h"

#include "advice.h"
#include "operator_scopes.h"
#include "status.h"

#include "api/private.h"

#include <lapwing/resources.h>

#include <dirent.h>
#include <fcntl.h>
#include <strings.h>
#include <unistd.h>

/* The profiler keeps its events in memory, at over a kilobyte each. */
#define MOST_GROWTH_BYTES (32 << 20)

struct pass {
    struct model *model;
    FILE *profile;
    struct operator_runs runs;
    int64_t warm_rss;
};

/* The runtime chooses the file's name, and keeps it open. Unlinked, it can never be left behind. */
static FILE *take_profile(const char *folder)
{
    FILE *stream = NULL;
    DIR *listing = opendir(folder);
    for (const struct dirent *entry; listing && !stream && (entry = readdir(listing));) {
        if (*entry->d_name == '.')
            continue;
        stream = fdopen(openat(dirfd(listing), entry->d_name, O_RDONLY | O_CLOEXEC), "r");
        unlinkat(dirfd(listing), entry->d_name, 0);
    }
    if (listing)
        closedir(listing);
    if (!stream)
        status_set_error("the runtime's profiler made no file in %s", folder);
    return stream;
}

static void warn_of_limits(const struct cli_bench_options *options)
{
    const struct cli_setting *mode =
        cli_bench_setting(options, CLI_SETTING_SESSION, "execution_mode");
    if (mode && strcasecmp(mode->value, "parallel") == 0)
        lapwing_private_warn(
            "operators_sequential",
            "Operators were timed one after another, although the timed runs had "
            "them overlap. Leave out execution_mode=parallel to make the two agree.");
    if (strcasecmp(options->provider, "cpu") != 0 &&
        strcasecmp(options->provider, "CPUExecutionProvider") != 0)
        lapwing_private_warn("operators_on_host",
                             "Operator times are the host's, so they leave out work that a device "
                             "finishes later. Use the device's own profiler for its kernels.");
}

/* Scopes on one thread cannot overlap, so neither may the nodes. */
static bool load(struct pass *pass, const char *folder)
{
    struct model *model = pass->model;
    char prefix[PATH_MAX + sizeof "/profile"];
    snprintf(prefix, sizeof prefix, "%s/profile", folder);
    if (!runtime_ok(ort->EnableProfiling(model->session_options, prefix)) ||
        !runtime_ok(ort->SetSessionExecutionMode(model->session_options, ORT_SEQUENTIAL)) ||
        !model_load(model))
        return false;
    pass->profile = take_profile(folder);
    return pass->profile && model_prepare(model);
}

static bool run_once(struct pass *pass, enum cli_request_kind kind, struct cli_reply *reply)
{
    struct operator_runs *runs = &pass->runs;
    if (runs->count == MOST_OPERATOR_RUNS)
        return STATUS_FAIL("the command is from another version of Lapwing: install again");
    struct operator_run *run = &runs->items[runs->count++];
    run->kind = kind;
    run->start_ns = lapwing_now_ns();
    bool ok = model_run(pass->model);
    run->end_ns = lapwing_now_ns();
    reply->wall_ns = run->end_ns - run->start_ns;
    return ok && model_reset(pass->model);
}

/* The runtime's own buffers grow until the warm-up ends. */
static bool is_full(struct pass *pass, enum cli_request_kind kind)
{
    int64_t rss = lapwing_memory_rss_bytes();
    if (kind == CLI_REQUEST_WARMUP)
        pass->warm_rss = rss;
    return kind == CLI_REQUEST_PROFILED && rss - pass->warm_rss > MOST_GROWTH_BYTES;
}

/* Answers requests up to those of kind `last`, and leaves the next in `request`. */
static bool serve(struct pass *pass, struct cli_request *request, enum cli_request_kind last)
{
    while (request->kind <= last) {
        struct cli_reply reply = {-1, -1, -1, -1, -1, -1, false};
        if ((request->lead_in && !run_once(pass, CLI_REQUEST_WARMUP, &reply)) ||
            !run_once(pass, request->kind, &reply))
            return false;
        reply.is_full = is_full(pass, request->kind);
        *request = status_exchange(&reply);
    }
    return true;
}

static bool end_profiling(const struct model *model)
{
    OrtAllocator *allocator;
    char *path;
    if (!runtime_ok(ort->GetAllocatorWithDefaultOptions(&allocator)) ||
        !runtime_ok(ort->SessionEndProfiling(model->session, allocator, &path)))
        return false;
    allocator->Free(allocator, path);
    return true;
}

bool operators_serve(struct model *model, const char *folder, const char *within)
{
    struct pass pass = {.model = model};
    struct events events = {0};
    status_enter("operators");
    warn_of_limits(model->options);
    bool ok = load(&pass, folder);
    if (ok) {
        advice_for_inputs(&model->inputs);
        struct cli_request request =
            status_exchange(&(struct cli_reply){-1, -1, -1, -1, -1, -1, false});
        ok = serve(&pass, &request, CLI_REQUEST_PROFILED) && end_profiling(model) &&
             serve(&pass, &request, CLI_REQUEST_TIMED) && events_read(&events, pass.profile) &&
             operator_scopes_record(&pass.runs, &events, within);
    }
    events_free(&events);
    if (pass.profile)
        fclose(pass.profile);
    return ok;
}
