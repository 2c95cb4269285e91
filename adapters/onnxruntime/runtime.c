/* The table of worker/runtime.h for ONNX Runtime. */
#include "output_memory.h"
#include "pip_libraries.h"
#include "placement.h"
#include "precision.h"
#include "profile_file.h"
#include "provider_threads.h"
#include "session_options.h"
#include "tensors.h"

#include "worker/instruction_sets.h"
#include "worker/status.h"

#include "api/private.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

struct session {
    const struct worker_settings *settings;
    OrtEnv *environment;
    OrtSessionOptions *options;
    OrtSession *model;
    OrtIoBinding *binding;
    OrtRunOptions *run_options;
    struct output_memory output_memory;
    const char *profile_folder; /* Null unless operators are timed. */
    FILE *profile;
};

static void close_session(struct session *session)
{
    if (session->profile)
        fclose(session->profile);
    ort->ReleaseIoBinding(session->binding);
    output_memory_release(&session->output_memory);
    ort->ReleaseRunOptions(session->run_options);
    ort->ReleaseSession(session->model);
    ort->ReleaseSessionOptions(session->options);
    ort->ReleaseEnv(session->environment);
    free(session);
}

static struct session *open_session(const struct worker_settings *settings,
                                    struct runtime_facts *facts)
{
    provider_threads_export(settings);
    if (!ort_load(settings->runtime_lib, facts))
        return NULL;
    pip_libraries_load(provider_named(settings->provider));
    facts->uses_device = !provider_is_on_cpu(settings);
    struct session *session = malloc(sizeof *session);
    if (!session) {
        status_set_error("out of memory");
        return NULL;
    }
    *session = (struct session){.settings = settings, .environment = ort_environment()};
    if (session->environment)
        session->options = session_options_create(settings);
    if (session->options)
        return session;
    close_session(session);
    return NULL;
}

static const char *advice_for(const OrtStatus *status)
{
    const char *message = ort->GetErrorMessage(status);
    if (ort->GetErrorCode(status) == LW_ORT_INVALID_PROTOBUF)
        return "the file is not an ONNX model, or it is cut short: check the download or export";
    if (strstr(message, "not a registered"))
        return "the runtime lacks an operator: name the library that has it with --custom-ops, or "
               "another build of the runtime with --runtime-lib";
    if (ort->GetErrorCode(status) == LW_ORT_NOT_IMPLEMENTED)
        return "this build of the runtime lacks an operator: try another --provider, or another "
               "build with --runtime-lib";
    if (strstr(message, "IR version") || strstr(message, "Opset "))
        return "the model is newer than the runtime: name a later one with --runtime-lib";
    if (strcasestr(message, "external") || strstr(message, "filesystem error"))
        return "weights that were saved apart from the model must stay beside it";
    return NULL;
}

static bool load(struct session *session)
{
    status_advise("if the model is sound, try --optimize none, or another build of the runtime "
                  "with --runtime-lib");
    OrtStatus *status = ort->CreateSession(session->environment, session->settings->model,
                                           session->options, &session->model);
    const char *advice = status ? advice_for(status) : NULL;
    if (advice)
        status_advise(advice);
    if (!ort_ok(status))
        return false;
    if (session->profile_folder)
        session->profile = profile_file_take(session->profile_folder);
    return session->profile || !session->profile_folder;
}

static bool run(struct session *session)
{
    OrtStatus *status = ort->RunWithBinding(session->model, session->run_options, session->binding);
    if (status && (strstr(ort->GetErrorMessage(status), "Failed to allocate") ||
                   strstr(ort->GetErrorMessage(status), "bad_alloc")))
        status_advise("the model ran out of memory: try smaller inputs with --dim or --shape, or "
                      "a smaller --range for an input that holds sizes");
    return ort_ok(status) && output_memory_wait(&session->output_memory);
}

static bool reset(struct session *session)
{
    return output_memory_reset(&session->output_memory);
}

static bool prepare(struct session *session, struct inputs *inputs)
{
    const struct worker_settings *settings = session->settings;
    provider_threads_record(settings);
    lapwing_private_fact("precision", precision_describe(settings).bytes);
    lapwing_private_fact("instruction sets", instruction_sets_of_cpu().bytes);
    return placement_record(session->model, settings) &&
           ort_ok(ort->CreateIoBinding(session->model, &session->binding)) &&
           ort_ok(ort->CreateRunOptions(&session->run_options)) &&
           output_memory_create(&session->output_memory, session->model, session->binding,
                                settings) &&
           tensors_bind_inputs(session->model, session->binding, inputs);
}

static bool list_outputs(struct session *session, struct outputs *outputs)
{
    return output_memory_fetch(&session->output_memory) &&
           tensors_list_outputs(session->model, session->binding, outputs);
}

static bool start_profiler(struct session *session, const char *folder)
{
    const struct worker_setting *mode =
        worker_setting_find(session->settings, WORKER_SETTING_SESSION, "execution_mode");
    if (mode && strcasecmp(mode->value, "parallel") == 0)
        lapwing_private_warn(
            "operators_sequential",
            "Operators were timed one after another, although the timed runs had "
            "them overlap. Leave out execution_mode=parallel to make the two agree.");
    char prefix[PATH_MAX + sizeof "/profile"];
    snprintf(prefix, sizeof prefix, "%s/profile", folder);
    session->profile_folder = folder;
    return ort_ok(ort->EnableProfiling(session->options, prefix)) &&
           ort_ok(ort->SetSessionExecutionMode(session->options, LW_ORT_SEQUENTIAL));
}

static bool stop_profiler(struct session *session)
{
    OrtAllocator *allocator;
    char *path;
    if (!ort_ok(ort->GetAllocatorWithDefaultOptions(&allocator)) ||
        !ort_ok(ort->SessionEndProfiling(session->model, allocator, &path)))
        return false;
    ort_free(allocator, path);
    return true;
}

static bool read_profile(struct session *session, struct operator_events *events)
{
    return profile_file_read(events, session->profile);
}

static const struct runtime_operators operators = {start_profiler, stop_profiler, read_profile};

const struct runtime runtime = {.name = "ONNX Runtime",
                                .open = open_session,
                                .load = load,
                                .prepare = prepare,
                                .run = run,
                                .reset = reset,
                                .outputs = list_outputs,
                                .close = close_session,
                                .operators = &operators};
