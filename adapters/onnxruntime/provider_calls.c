#include "provider_calls.h"

#include "provider.h"
#include "provider_threads.h"

#include "worker/status.h"

#include "text/typed.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

struct pairs {
    const char **keys, **values;
    size_t count;
};

/* These providers each take an options object of their own, through four calls of one form. */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parts of names. */
#define DEFINE_APPEND(function, Provider, version)                                               \
    static bool function(OrtSessionOptions *session, const struct pairs *pairs)                  \
    {                                                                                            \
        Ort##Provider##ProviderOptions##version *options = NULL;                                 \
        if (!ort_ok(ort->Create##Provider##ProviderOptions(&options)))                           \
            return false;                                                                        \
        bool ok = ort_ok(ort->Update##Provider##ProviderOptions(options, pairs->keys,            \
                                                                pairs->values, pairs->count)) && \
                  ort_ok(ort->APPEND_CALL_##version(Provider)(session, options));                \
        ort->Release##Provider##ProviderOptions(options);                                        \
        return ok;                                                                               \
    }
#define APPEND_CALL_(Provider) SessionOptionsAppendExecutionProvider_##Provider
#define APPEND_CALL_V2(Provider) SessionOptionsAppendExecutionProvider_##Provider##_V2
/* NOLINTEND(bugprone-macro-parentheses) */

DEFINE_APPEND(append_cuda, CUDA, V2)
DEFINE_APPEND(append_tensorrt, TensorRT, V2)
DEFINE_APPEND(append_rocm, ROCM, )
DEFINE_APPEND(append_cann, CANN, )
DEFINE_APPEND(append_dnnl, Dnnl, )

/* Before 1.23 its options are a struct that changes with the release, so only the device is set. */
static bool append_old_migraphx(OrtSessionOptions *session, const struct pairs *pairs)
{
    uint64_t device = 0;
    for (size_t i = 0; i < pairs->count; i++)
        if (strcmp(pairs->keys[i], "device_id") != 0 ||
            !lw_parse_whole(pairs->values[i], &device) || device > INT_MAX)
            return STATUS_FAIL("before ONNX Runtime 1.23, migraphx takes only device_id=N, not "
                               "'%s=%s'",
                               pairs->keys[i], pairs->values[i]);
    void *symbol = ort_symbol("OrtSessionOptionsAppendExecutionProvider_MIGraphX");
    lw_ort_append_on_device append;
    memcpy(&append, &symbol, sizeof append);
    return append ? ort_ok(append(session, (int)device))
                  : STATUS_FAIL("this ONNX Runtime lists migraphx, but has no call to add it");
}

/* The runtime lists these under one spelling, and takes them under another. */
static const char *accepted_spelling(const char *name)
{
    static const char *const spellings[] = {"XNNPACK", "WebGPU", "AZURE", "NvTensorRtRtx"};
    for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++) {
        if (strcasecmp(name, spellings[i]) == 0)
            return spellings[i];
    }
    return name;
}

static bool append(OrtSessionOptions *session, const char *name, const struct pairs *pairs)
{
    switch (provider_named(name)) {
    case PROVIDER_CUDA:
        return append_cuda(session, pairs);
    case PROVIDER_TENSORRT:
        return append_tensorrt(session, pairs);
    case PROVIDER_ROCM:
        return ort_version >= 16
                   ? append_rocm(session, pairs)
                   : STATUS_FAIL("the rocm provider needs ONNX Runtime 1.16 or later");
    case PROVIDER_CANN:
        return append_cann(session, pairs);
    case PROVIDER_DNNL:
        return append_dnnl(session, pairs);
    case PROVIDER_MIGRAPHX:
        if (ort_version < 23)
            return append_old_migraphx(session, pairs);
        break;
    default:
        break;
    }
    return ort_ok(ort->SessionOptionsAppendExecutionProvider(
        session, accepted_spelling(name), pairs->keys, pairs->values, pairs->count));
}

/* What a build has. A name is as the runtime spells it, such as "CUDA", or is empty. */
struct available {
    struct text wanted, follower, all;
};

/* The compilers take only some nodes, and the CPU would get the rest. */
static bool follows(enum provider follower, enum provider first)
{
    return follower != first && ((follower == PROVIDER_CUDA && provider_is_nvidia(first)) ||
                                 (follower == PROVIDER_ROCM && provider_is_amd(first)));
}

static bool find_available(const char *wanted, struct available *found)
{
    char **providers;
    int count;
    if (!ort_ok(ort->GetAvailableProviders(&providers, &count)))
        return false;
    for (int i = 0; i < count; i++) {
        struct text name = provider_short_name(providers[i]), spelling = {0};
        text_add(&spelling, "%.*s", (int)name.length, providers[i]);
        if (strcmp(name.bytes, provider_short_name(wanted).bytes) == 0)
            found->wanted = spelling;
        if (follows(provider_named(name.bytes), provider_named(wanted)))
            found->follower = spelling;
        text_separate(&found->all, ", ");
        text_add(&found->all, "%s", name.bytes);
    }
    return ort_ok(ort->ReleaseAvailableProviders(providers, count)) &&
           (found->wanted.length ||
            STATUS_FAIL("this ONNX Runtime has no provider '%s', only %s; name another build of it "
                        "with --runtime-lib",
                        wanted, found->all.bytes));
}

static void add_pair(struct pairs *pairs, const char *key, const char *value)
{
    pairs->keys[pairs->count] = key;
    pairs->values[pairs->count++] = value;
}

static bool append_wanted(OrtSessionOptions *session, const struct worker_settings *settings,
                          const char *name)
{
    size_t room = settings->count + 1;
    const char **words = calloc(2 * room, sizeof *words);
    if (!words)
        return STATUS_FAIL("out of memory");
    struct pairs pairs = {.keys = words, .values = words + room};
    for (size_t i = 0; i < settings->count; i++)
        if (settings->items[i].kind == WORKER_SETTING_PROVIDER)
            add_pair(&pairs, settings->items[i].name, settings->items[i].value);

    struct text threads = {0};
    const char *threads_key = provider_threads_option(settings, &threads);
    if (threads_key)
        add_pair(&pairs, threads_key, threads.bytes);

    bool ok = append(session, name, &pairs);
    free(words);
    return ok;
}

static bool check_no_options(const struct worker_settings *settings)
{
    for (size_t i = 0; i < settings->count; i++)
        if (settings->items[i].kind == WORKER_SETTING_PROVIDER)
            return STATUS_FAIL("the cpu provider takes no --provider-option; its settings go in "
                               "--session-option");
    return true;
}

bool provider_calls_append(OrtSessionOptions *session, const struct worker_settings *settings)
{
    enum provider provider = provider_named(settings->provider);
    if (provider == PROVIDER_CPU)
        return check_no_options(settings);
    struct available available = {0};
    if (!find_available(settings->provider, &available))
        return false;
    status_advise("check --provider and --provider-option, and that the provider's own libraries "
                  "are installed");
    if (provider_is_nvidia(provider))
        status_advise_also(
            "NVIDIA's come with its driver and with pip install "
            "'onnxruntime-gpu[cuda,cudnn]', and TensorRT's with pip install tensorrt");
    const char *key = "device_id", *device = provider_option(settings, key, "0");
    return append_wanted(session, settings, available.wanted.bytes) &&
           (!available.follower.length ||
            append(session, available.follower.bytes, &(struct pairs){&key, &device, 1}));
}
