/* The table of worker/runtime.h for OpenVINO. */
#include "api.h"
#include "counters.h"
#include "facts.h"
#include "model_file.h"
#include "tensors.h"

#include "worker/status.h"

#include <stdlib.h>

enum {
    WARMUPS_AFTER_PROFILER = 2
};

struct session {
    const struct worker_settings *settings;
    struct device device;
    struct model_file file;
    struct ports ports;
    struct ov_compiled_model *model;
    struct ov_infer_request *request;
    bool is_profiled;
    struct counters counters;
};

static void unload(struct session *session)
{
    ov.infer_request_free(session->request);
    ov.compiled_model_free(session->model);
    session->request = NULL;
    session->model = NULL;
}

static void close_session(struct session *session)
{
    counters_free(&session->counters);
    unload(session);
    ports_free(&session->ports);
    onnx_graph_free(&session->file.graph);
    device_close(&session->device);
    free(session);
}

static struct session *open_session(const struct worker_settings *settings,
                                    struct runtime_facts *facts)
{
    if (!openvino_load(settings->runtime_lib, facts))
        return NULL;
    struct session *session = calloc(1, sizeof *session);
    if (!session) {
        status_set_error("out of memory");
        return NULL;
    }
    session->settings = settings;
    if (!device_open(&session->device, settings)) {
        close_session(session);
        return NULL;
    }
    facts->uses_device = !session->device.is_cpu;
    return session;
}

static bool compile(struct session *session, const struct ov_model *model)
{
    if (!ports_fix_ranks(&session->ports, model, session->settings))
        return false;
    status_advise("if the model is sound, try another --provider, or a later OpenVINO with "
                  "--runtime-lib");
    return openvino_ok(
        ov.core_compile_model(session->device.core, model, session->device.name.bytes,
                              session->is_profiled ? 2 : 0, &session->model, "PERF_COUNT", "YES"));
}

static bool load(struct session *session)
{
    const struct worker_settings *settings = session->settings;
    if (!model_file_inspect(&session->file, settings->model))
        return false;
    struct ov_model *model = model_file_read(session->device.core, settings->model);
    bool ok = model && ports_read(&session->ports, model, &session->file.graph, settings) &&
              compile(session, model);
    ov.model_free(model);
    return ok;
}

static bool renew_request(struct session *session)
{
    ov.infer_request_free(session->request);
    session->request = NULL;
    return openvino_ok(ov.compiled_model_create_infer_request(session->model, &session->request)) &&
           tensors_bind_inputs(&session->ports, session->request);
}

static bool prepare(struct session *session, struct inputs *inputs)
{
    facts_record(&session->device, session->model, &session->file.graph, session->settings);
    return tensors_make_inputs(&session->ports, &session->file.graph, inputs) &&
           renew_request(session);
}

static bool run(struct session *session)
{
    return openvino_ok(ov.infer_request_infer(session->request));
}

/* The request keeps its outputs' memory. Only a new one clears a model's state, in the C API. */
static bool reset(struct session *session)
{
    return (!session->is_profiled || counters_read(&session->counters, session->request)) &&
           (!session->file.keeps_state || renew_request(session));
}

static bool list_outputs(struct session *session, struct outputs *outputs)
{
    return tensors_list_outputs(session->model, session->request, &session->file.graph, outputs);
}

static bool start_profiler(struct session *session, const char *folder)
{
    (void)folder;
    session->is_profiled = true;
    return true;
}

/* A compiled model's counters cannot be turned off, so another takes its place. */
static bool stop_profiler(struct session *session)
{
    session->is_profiled = false;
    unload(session);
    struct ov_model *model = model_file_read(session->device.core, session->settings->model);
    bool ok = model && compile(session, model) && renew_request(session);
    ov.model_free(model);
    for (int i = 0; ok && i < WARMUPS_AFTER_PROFILER; i++)
        ok = run(session) && reset(session);
    return ok;
}

static bool read_profile(struct session *session, struct operator_events *events)
{
    return counters_list_events(&session->counters, events);
}

static const struct runtime_operators operators = {start_profiler, stop_profiler, read_profile};

const struct runtime runtime = {.name = "OpenVINO",
                                .open = open_session,
                                .load = load,
                                .prepare = prepare,
                                .run = run,
                                .reset = reset,
                                .outputs = list_outputs,
                                .close = close_session,
                                .operators = &operators};
