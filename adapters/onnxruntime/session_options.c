#include "session_options.h"

#include "placement.h"
#include "provider.h"
#include "provider_calls.h"
#include "provider_threads.h"

#include "worker/status.h"
#include "worker/threads.h"

#include "api/private.h"
#include "text/typed.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Gives 0 or 1, or -1 after a refusal. */
static int read_switch(const struct worker_setting *setting)
{
    uint64_t on;
    if (lw_parse_switch(setting->value, &on))
        return (int)on;
    status_set_error("--session-option %s takes 0 or 1, not '%s'", setting->name, setting->value);
    return -1;
}

static bool set_execution_mode(OrtSessionOptions *session, const char *value)
{
    bool is_parallel = lw_is_word(value, "parallel ort_parallel");
    if (!is_parallel && !lw_is_word(value, "sequential ort_sequential"))
        return STATUS_FAIL("--session-option execution_mode takes sequential or parallel, not '%s'",
                           value);
    return ort_ok(
        ort->SetSessionExecutionMode(session, is_parallel ? LW_ORT_PARALLEL : LW_ORT_SEQUENTIAL));
}

static bool set_inter_op_threads(OrtSessionOptions *session, const char *value)
{
    uint64_t threads;
    if (!lw_parse_whole(value, &threads) || threads > WORKER_MAX_THREADS)
        return STATUS_FAIL("--session-option inter_op_num_threads takes 0 to %d, not '%s'",
                           WORKER_MAX_THREADS, value);
    return !threads || ort_ok(ort->SetInterOpNumThreads(session, (int)threads));
}

/* Every configuration key has a dot. The names without one are those of Python's SessionOptions,
 * which have calls of their own: as keys, the runtime would take them and do nothing. */
static bool add_entry(OrtSessionOptions *session, const struct worker_setting *setting)
{
    const char *key = setting->name;
    if (strcmp(key, "session.intra_op_thread_affinities") == 0 &&
        !threads_may_use(setting->value, 1))
        return STATUS_FAIL("%s=%s names a CPU that this process may not use; it counts CPUs from 1",
                           key, setting->value);
    if (strchr(key, '.'))
        return ort_ok(ort->AddSessionConfigEntry(session, key, setting->value));
    if (strcmp(key, "inter_op_num_threads") == 0)
        return set_inter_op_threads(session, setting->value);
    if (strcmp(key, "execution_mode") == 0)
        return set_execution_mode(session, setting->value);
    if (strcmp(key, "enable_cpu_mem_arena") == 0) {
        int on = read_switch(setting);
        return on >= 0 && ort_ok((on ? ort->EnableCpuMemArena : ort->DisableCpuMemArena)(session));
    }
    if (strcmp(key, "enable_mem_pattern") == 0) {
        int on = read_switch(setting);
        return on >= 0 && ort_ok((on ? ort->EnableMemPattern : ort->DisableMemPattern)(session));
    }
    return STATUS_FAIL("--session-option has no key '%s'", key);
}

static bool add_entries(OrtSessionOptions *session, const struct worker_settings *settings)
{
    status_advise("--session-option takes the runtime's dotted keys, inter_op_num_threads, "
                  "execution_mode, enable_cpu_mem_arena and enable_mem_pattern; see also --threads "
                  "and --optimize");
    for (size_t i = 0; i < settings->count; i++) {
        const struct worker_setting *setting = &settings->items[i];
        if (setting->kind == WORKER_SETTING_SESSION && !add_entry(session, setting))
            return false;
    }
    status_advise("");
    return true;
}

static bool lacks_python(const char *message)
{
    return strstr(message, "undefined symbol: Py") || strstr(message, "undefined symbol: _Py");
}

static bool add_custom_ops(OrtSessionOptions *session, const struct worker_settings *settings)
{
    struct text files = {0};
    status_advise("--custom-ops takes a shared library that exports RegisterCustomOps");
    for (size_t i = 0; i < settings->count; i++) {
        const char *file = settings->items[i].name;
        char path[PATH_MAX];
        if (settings->items[i].kind != WORKER_SETTING_CUSTOM_OPS)
            continue;
        /* Given a bare name, the runtime would not look in the current folder. */
        if (!realpath(file, path))
            return STATUS_FAIL("cannot read --custom-ops '%s': %s", file, strerror(errno));
        OrtStatus *status = ort->RegisterCustomOpsLibrary_V2(session, path);
        if (status && lacks_python(ort->GetErrorMessage(status)))
            status_advise("that library is a Python module: set LD_PRELOAD to the "
                          "libpython3.N.so of the Python that it was installed for");
        if (!ort_ok(status))
            return false;
        text_separate(&files, ", ");
        text_add(&files, "%s", file);
    }
    if (files.length)
        lapwing_private_fact("custom operators", files.bytes);
    status_advise("");
    return true;
}

/* The runtime pins no thread of a pool whose size it is told. XNNPACK's own pool needs the cores
 * that the session's would spin on. */
static bool set_threads(OrtSessionOptions *session, const struct worker_settings *settings)
{
    static const char spinning[] = "session.intra_op.allow_spinning";
    return ort_ok(ort->SetIntraOpNumThreads(session, provider_threads_of_session(settings))) &&
           ort_ok(ort->SetInterOpNumThreads(session, threads_within_limits())) &&
           (provider_named(settings->provider) != PROVIDER_XNNPACK ||
            worker_setting_find(settings, WORKER_SETTING_SESSION, spinning) ||
            ort_ok(ort->AddSessionConfigEntry(session, spinning, "0")));
}

OrtSessionOptions *session_options_create(const struct worker_settings *settings)
{
    static const lw_ort_enum levels[] = {[WORKER_OPTIMIZE_NONE] = LW_ORT_DISABLE_ALL,
                                         [WORKER_OPTIMIZE_BASIC] = LW_ORT_ENABLE_BASIC,
                                         [WORKER_OPTIMIZE_EXTENDED] = LW_ORT_ENABLE_EXTENDED,
                                         [WORKER_OPTIMIZE_ALL] = LW_ORT_ENABLE_ALL};
    OrtSessionOptions *session = NULL;
    if (ort_ok(ort->CreateSessionOptions(&session)) && set_threads(session, settings) &&
        ort_ok(ort->SetSessionGraphOptimizationLevel(session, levels[settings->optimize])) &&
        add_entries(session, settings) && add_custom_ops(session, settings) &&
        placement_request(session, settings) && provider_calls_append(session, settings))
        return session;
    ort->ReleaseSessionOptions(session);
    return NULL;
}
