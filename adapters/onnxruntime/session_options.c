#include "session_options.h"

#include "worker/status.h"
#include "worker/threads.h"

#include "api/private.h"
#include "text/typed.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define PROVIDER_SUFFIX "ExecutionProvider"

struct pairs {
    const char **keys, **values;
    size_t count;
};

static bool append_cuda(OrtSessionOptions *session, const struct pairs *pairs)
{
    OrtCUDAProviderOptionsV2 *cuda = NULL;
    if (!ort_ok(ort->CreateCUDAProviderOptions(&cuda)))
        return false;
    bool ok =
        ort_ok(ort->UpdateCUDAProviderOptions(cuda, pairs->keys, pairs->values, pairs->count)) &&
        ort_ok(ort->SessionOptionsAppendExecutionProvider_CUDA_V2(session, cuda));
    ort->ReleaseCUDAProviderOptions(cuda);
    return ok;
}

static bool append_tensorrt(OrtSessionOptions *session, const struct pairs *pairs)
{
    OrtTensorRTProviderOptionsV2 *tensorrt = NULL;
    if (!ort_ok(ort->CreateTensorRTProviderOptions(&tensorrt)))
        return false;
    bool ok = ort_ok(ort->UpdateTensorRTProviderOptions(tensorrt, pairs->keys, pairs->values,
                                                        pairs->count)) &&
              ort_ok(ort->SessionOptionsAppendExecutionProvider_TensorRT_V2(session, tensorrt));
    ort->ReleaseTensorRTProviderOptions(tensorrt);
    return ok;
}

/* The runtime lists these under one spelling, and takes them under another. */
static const char *accepted_spelling(const char *name)
{
    static const char *const spellings[] = {"XNNPACK", "WebGPU", "AZURE"};
    for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++) {
        if (strcasecmp(name, spellings[i]) == 0)
            return spellings[i];
    }
    return name;
}

static bool append_named(OrtSessionOptions *session, const char *name, const struct pairs *pairs)
{
    if (strcasecmp(name, "cpu") == 0)
        return pairs->count == 0 || STATUS_FAIL("the cpu provider takes no --provider-option; "
                                                "its settings go in --session-option");
    status_advise("check --provider and --provider-option, and that the provider's own libraries "
                  "are installed");
    if (strcasecmp(name, "cuda") == 0)
        return append_cuda(session, pairs);
    if (strcasecmp(name, "tensorrt") == 0)
        return append_tensorrt(session, pairs);
    return ort_ok(ort->SessionOptionsAppendExecutionProvider(
        session, accepted_spelling(name), pairs->keys, pairs->values, pairs->count));
}

/* Takes "cuda" or "CUDAExecutionProvider", in any case, and gives "CUDA". */
static bool find_provider(const char *wanted, struct text *found)
{
    char **providers;
    int count;
    if (!ort_ok(ort->GetAvailableProviders(&providers, &count)))
        return false;
    struct text all = {0};
    for (int i = 0; i < count; i++) {
        const char *suffix = strstr(providers[i], PROVIDER_SUFFIX);
        struct text name = {0};
        text_add(&name, "%.*s", suffix ? (int)(suffix - providers[i]) : -1, providers[i]);
        if (strcasecmp(wanted, name.bytes) == 0 || strcasecmp(wanted, providers[i]) == 0)
            *found = name;
        text_separate(&all, ", ");
        for (size_t at = 0; at < name.length; at++)
            text_add(&all, "%c", tolower((unsigned char)name.bytes[at]));
    }
    return ort_ok(ort->ReleaseAvailableProviders(providers, count)) &&
           (found->length ||
            STATUS_FAIL("this ONNX Runtime has no provider '%s', only %s; name another build of it "
                        "with --runtime-lib",
                        wanted, all.bytes));
}

static bool append_provider(OrtSessionOptions *session, const struct worker_settings *settings)
{
    struct text name = {0};
    if (!find_provider(settings->provider, &name))
        return false;
    const char **words = calloc(2 * settings->count + 1, sizeof *words);
    if (!words)
        return STATUS_FAIL("out of memory");
    struct pairs pairs = {.keys = words, .values = words + settings->count};
    for (size_t i = 0; i < settings->count; i++) {
        if (settings->items[i].kind == WORKER_SETTING_PROVIDER) {
            pairs.keys[pairs.count] = settings->items[i].name;
            pairs.values[pairs.count++] = settings->items[i].value;
        }
    }
    bool ok = append_named(session, name.bytes, &pairs);
    free(words);
    return ok;
}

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
        if (!ort_ok(ort->RegisterCustomOpsLibrary_V2(session, path)))
            return false;
        text_separate(&files, ", ");
        text_add(&files, "%s", file);
    }
    if (files.length)
        lapwing_private_fact("custom operators", files.bytes);
    status_advise("");
    return true;
}

OrtSessionOptions *session_options_create(const struct worker_settings *settings)
{
    static const lw_ort_enum levels[] = {[WORKER_OPTIMIZE_NONE] = LW_ORT_DISABLE_ALL,
                                         [WORKER_OPTIMIZE_BASIC] = LW_ORT_ENABLE_BASIC,
                                         [WORKER_OPTIMIZE_EXTENDED] = LW_ORT_ENABLE_EXTENDED,
                                         [WORKER_OPTIMIZE_ALL] = LW_ORT_ENABLE_ALL};
    /* The runtime pins no thread of a pool whose size it is told. */
    int fitting = threads_within_limits();
    OrtSessionOptions *session = NULL;
    if (ort_ok(ort->CreateSessionOptions(&session)) &&
        ort_ok(ort->SetIntraOpNumThreads(session,
                                         settings->threads ? (int)settings->threads : fitting)) &&
        ort_ok(ort->SetInterOpNumThreads(session, fitting)) &&
        ort_ok(ort->SetSessionGraphOptimizationLevel(session, levels[settings->optimize])) &&
        add_entries(session, settings) && add_custom_ops(session, settings) &&
        append_provider(session, settings))
        return session;
    ort->ReleaseSessionOptions(session);
    return NULL;
}
