#include "facts.h"

#include "api.h"

#include "worker/instruction_sets.h"

#include "api/private.h"
#include "text/typed.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define UNTOLD "unknown: the device does not say"

/* Empty if the model has no such property. */
static struct text own_property(const struct ov_compiled_model *model, const char *key)
{
    struct text text = {0};
    char *value = NULL;
    if (ov.compiled_model_get_property(model, key, &value) == LW_OV_OK)
        text_add(&text, "%s", value);
    ov.free(value);
    return text;
}

/* AUTO has those of the device that it chose in one text, "{CPU:{KEY:VALUE,...}}". */
static struct text model_property(const struct ov_compiled_model *model, const char *key)
{
    struct text text = own_property(model, key), label = {0};
    char *all = NULL;
    if (text.length || ov.compiled_model_get_property(model, "DEVICE_PROPERTIES", &all) != LW_OV_OK)
        return text;
    text_add(&label, "%s:", key);
    const char *found = strstr(all, label.bytes);
    if (found)
        text_add(&text, "%.*s", (int)strcspn(found + label.length, ",}"), found + label.length);
    ov.free(all);
    return text;
}

static struct text device_property(const struct ov_core *core, const char *device, const char *key)
{
    struct text text = {0};
    char *value = NULL;
    if (ov.core_get_property(core, device, key, &value) == LW_OV_OK)
        text_add(&text, "%s", value);
    ov.free(value);
    return text;
}

/* Streams share out the threads, and a request runs in one stream. */
static void check_streams(const struct ov_compiled_model *model, const char *threads)
{
    struct text streams = model_property(model, "NUM_STREAMS"), warning = {0};
    if (!*threads || strtoll(streams.bytes, NULL, 10) < 2)
        return;
    text_add(&warning,
             "OpenVINO shared its %s threads among %s streams, and a run uses only one stream. So "
             "these times are not those of %s threads, and do not give the throughput of several "
             "requests at once.",
             threads, streams.bytes, threads);
    lapwing_private_warn("threads_not_passed", warning.bytes);
}

static void record_threads(const struct ov_compiled_model *model,
                           const struct worker_settings *settings)
{
    struct text threads = model_property(model, "INFERENCE_NUM_THREADS"), warning = {0};
    uint64_t asked = settings->threads;
    lapwing_private_fact("threads", threads.length ? threads.bytes : UNTOLD);
    check_streams(model, threads.bytes);
    if (!asked || strtoull(threads.bytes, NULL, 10) == asked)
        return;
    text_add(&warning, "--threads %" PRIu64 " did not take effect: ", asked);
    if (threads.length && device_option(settings, "INFERENCE_NUM_THREADS"))
        text_add(&warning, "OpenVINO uses %s, since INFERENCE_NUM_THREADS overrides it.",
                 threads.bytes);
    else if (threads.length)
        text_add(&warning, "OpenVINO uses %s. It starts no more threads than it has CPUs.",
                 threads.bytes);
    else
        text_add(&warning, "OpenVINO's device takes no number of threads.");
    lapwing_private_warn("threads_not_passed", warning.bytes);
}

/* A CPU that lacks the type takes the hint, and does without. */
static void check_precision(const char *hint, const struct worker_settings *settings)
{
    const char *asked = device_option(settings, "INFERENCE_PRECISION_HINT");
    if (!asked || lw_is_word(asked, "dynamic undefined") || lw_is_word(asked, hint))
        return;
    struct text warning = {0};
    text_add(
        &warning,
        "INFERENCE_PRECISION_HINT=%s did not take effect: the device cannot compute in that type.",
        asked);
    lapwing_private_warn("precision_not_applied", warning.bytes);
}

static void record_precision(const struct device *device, const struct ov_compiled_model *model,
                             const char *running, bool widens_integers,
                             const struct worker_settings *settings)
{
    struct text hint = model_property(model, "INFERENCE_PRECISION_HINT"), text = {0};
    check_precision(hint.bytes, settings);
    if (!lw_is_word(hint.bytes, "dynamic undefined")) {
        lapwing_private_fact("precision", hint.length ? hint.bytes : UNTOLD);
        return;
    }
    struct text able = device_property(device->core, running, "OPTIMIZATION_CAPABILITIES");
    const char *lower = lw_is_word("bf16", able.bytes)   ? "bf16"
                        : lw_is_word("fp16", able.bytes) ? "f16"
                                                         : NULL;
    text_add(&text, "the model's own types%s",
             widens_integers ? ", but f32 for its integer products" : "");
    if (lower)
        text_add(&text, " (for %s, give --provider-option INFERENCE_PRECISION_HINT=%s)", lower,
                 lower);
    lapwing_private_fact("precision", text.bytes);
}

/* The sets that oneDNN's limit leaves, or null if it leaves all. */
static const char *allowed_sets(const char *limit)
{
#define UP_TO_AVX2 "AVX2 FMA F16C"
#define UP_TO_BF16 UP_TO_AVX2 " AVX-512 VNNI BF16"
    static const struct {
        const char *limits, *sets;
    } rows[] = {{"SSE41", ""},
                {"AVX", "AVX"},
                {"AVX2", UP_TO_AVX2},
                {"AVX2_VNNI AVX2_VNNI_2", UP_TO_AVX2 " AVX-VNNI"},
                {"AVX512_CORE", UP_TO_AVX2 " AVX-512"},
                {"AVX512_CORE_VNNI", UP_TO_AVX2 " AVX-512 VNNI"},
                {"AVX512_CORE_BF16", UP_TO_BF16},
                {"AVX512_CORE_FP16 AVX10_1_512", UP_TO_BF16 " AVX-VNNI FP16"}};
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++)
        if (lw_is_word(limit, rows[i].limits))
            return rows[i].sets;
    return NULL;
}

static void record_instruction_sets(void)
{
    const char *variable = getenv("ONEDNN_MAX_CPU_ISA") ? "ONEDNN_MAX_CPU_ISA" : "DNNL_MAX_CPU_ISA";
    const char *limit = getenv(variable), *allowed = limit ? allowed_sets(limit) : NULL;
    struct text all = instruction_sets_of_cpu(), left = {0};
    /* Every x86-64 CPU's list begins with one of these, and other CPUs ignore the limits. */
    if (!allowed || (strncmp(all.bytes, "AVX", 3) != 0 && strncmp(all.bytes, "SSE", 3) != 0)) {
        lapwing_private_fact("instruction sets", all.bytes);
        return;
    }
    char *rest;
    for (char *set = strtok_r(all.bytes, ", ", &rest); set; set = strtok_r(NULL, ", ", &rest)) {
        if (lw_is_word(set, allowed)) {
            text_separate(&left, ", ");
            text_add(&left, "%s", set);
        }
    }
    if (!left.length)
        text_add(&left, "%s", *allowed && *all.bytes == 'A' ? "AVX" : "SSE4.1");
    text_add(&left, " (%s=%s)", variable, limit);
    lapwing_private_fact("instruction sets", left.bytes);
}

void facts_record(const struct device *device, const struct ov_compiled_model *model,
                  const struct onnx_graph *graph, const struct worker_settings *settings)
{
    struct text running = own_property(model, "EXECUTION_DEVICES");
    if (strcmp(device->name.bytes, "CPU") != 0 && running.length) {
        struct text full = device_property(device->core, running.bytes, "FULL_DEVICE_NAME");
        struct text text = running;
        if (full.length)
            text_add(&text, ": %s", full.bytes);
        lapwing_private_fact("device", text.bytes);
    }
    record_threads(model, settings);
    bool is_on_cpu = device->is_cpu || lw_is_word("cpu", running.bytes);
    /* Its integer kernels need scales that are known when it compiles. */
    bool widens_integers = is_on_cpu && graph->quantises_dynamically;
    if (widens_integers)
        lapwing_private_warn(
            "precision_not_applied",
            "OpenVINO computes a dynamically quantised model in floating point. To time its "
            "integer kernels, quantise the model statically, in the QDQ format.");
    record_precision(device, model, running.bytes, widens_integers, settings);
    if (is_on_cpu)
        record_instruction_sets();
    else
        lapwing_private_fact("instruction sets", "none of the CPU's: the model is on a device");
}
