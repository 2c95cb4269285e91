#include "precision.h"

#include "provider.h"

#include "worker/instruction_sets.h"

#include "base/prefix.h"

#include <string.h>

#define OWN_TYPES "the model's own types"

static const char *of_openvino(const struct worker_settings *settings)
{
    if (strstr(provider_option(settings, "load_config", ""), "INFERENCE_PRECISION_HINT"))
        return "as load_config sets it";
    /* An older form of the device ends in its precision, as GPU_FP32 does. */
    const char *device = provider_openvino_device(settings), *ending = strchr(device, '_');
    const char *by_default = ending                          ? ending + 1
                             : lw_starts_with(device, "CPU") ? "FP32"
                             : lw_starts_with(device, "GPU") ? "FP16"
                             : lw_starts_with(device, "NPU") ? "FP16"
                                                             : "";
    const char *precision = provider_option(settings, "precision", by_default);
    return strcmp(precision, "FP32") == 0       ? "float32"
           : strcmp(precision, "FP16") == 0     ? "float16"
           : strcmp(precision, "ACCURACY") == 0 ? OWN_TYPES
                                                : "unknown: the device chooses";
}

/* Arm's CPUs alone have this mode. */
static bool allows_bfloat16_on_cpu(const struct worker_settings *settings)
{
    const struct worker_setting *fast = worker_setting_find(
        settings, WORKER_SETTING_SESSION, "mlas.enable_gemm_fastmath_arm64_bfloat16");
    return fast && strcmp(fast->value, "1") == 0 &&
           strstr(instruction_sets_of_cpu().bytes, "NEON") &&
           strstr(instruction_sets_of_cpu().bytes, "BF16");
}

/* The narrower types that the provider may use in place of the model's. */
static struct text allowed_types(const struct worker_settings *settings, enum provider provider)
{
    static const struct {
        const char *key, *type;
    } switches[] = {{"trt_fp16_enable", "float16"},       {"trt_bf16_enable", "bfloat16"},
                    {"trt_int8_enable", "int8"},          {"migraphx_fp16_enable", "float16"},
                    {"migraphx_bf16_enable", "bfloat16"}, {"migraphx_fp8_enable", "float8"},
                    {"migraphx_int8_enable", "int8"}};
    struct text types = {0};
    if (provider == PROVIDER_CPU && allows_bfloat16_on_cpu(settings))
        text_add(&types, "bfloat16");
    if (provider_is_nvidia(provider) && (!provider_option(settings, "use_tf32", NULL) ||
                                         provider_option_is_on(settings, "use_tf32")))
        text_add(&types, "TF32");
    for (size_t i = 0; i < sizeof switches / sizeof *switches; i++) {
        if (provider_option_is_on(settings, switches[i].key)) {
            text_separate(&types, ", ");
            text_add(&types, "%s", switches[i].type);
        }
    }
    return types;
}

struct text precision_describe(const struct worker_settings *settings)
{
    enum provider provider = provider_named(settings->provider);
    struct text text = {0}, allowed = allowed_types(settings, provider);
    if (provider == PROVIDER_OPENVINO)
        text_add(&text, "%s", of_openvino(settings));
    else if (provider == PROVIDER_CANN || provider == PROVIDER_OTHER)
        text_add(&text, "unknown: the provider chooses");
    else
        text_add(&text, OWN_TYPES "%s%s", allowed.length ? "; may use " : "", allowed.bytes);
    return text;
}
