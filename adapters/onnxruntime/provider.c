#include "provider.h"

#include "text/typed.h"

#include <ctype.h>
#include <string.h>

struct text provider_short_name(const char *name)
{
    const char *suffix = strcasestr(name, "ExecutionProvider");
    const char *end = suffix && lw_is_word(suffix, "executionprovider") ? suffix : strchr(name, 0);
    struct text text = {0};
    for (; name < end; name++)
        text_add(&text, "%c", tolower((unsigned char)*name));
    return text;
}

enum provider provider_named(const char *name)
{
    static const char *const names[] = {[PROVIDER_CPU] = "cpu",
                                        [PROVIDER_XNNPACK] = "xnnpack",
                                        [PROVIDER_DNNL] = "dnnl",
                                        [PROVIDER_OPENVINO] = "openvino",
                                        [PROVIDER_CUDA] = "cuda",
                                        [PROVIDER_TENSORRT] = "tensorrt",
                                        [PROVIDER_TENSORRT_RTX] = "nvtensorrtrtx",
                                        [PROVIDER_ROCM] = "rocm",
                                        [PROVIDER_MIGRAPHX] = "migraphx",
                                        [PROVIDER_CANN] = "cann"};
    struct text wanted = provider_short_name(name);
    enum provider provider = 0;
    while (provider < PROVIDER_OTHER && strcmp(wanted.bytes, names[provider]) != 0)
        provider++;
    return provider;
}

bool provider_is_nvidia(enum provider provider)
{
    return provider == PROVIDER_CUDA || provider == PROVIDER_TENSORRT ||
           provider == PROVIDER_TENSORRT_RTX;
}

bool provider_is_amd(enum provider provider)
{
    return provider == PROVIDER_ROCM || provider == PROVIDER_MIGRAPHX;
}

bool provider_is_on_cpu(const struct worker_settings *settings)
{
    enum provider provider = provider_named(settings->provider);
    if (provider == PROVIDER_OPENVINO)
        return lw_is_word(provider_openvino_device(settings), "cpu cpu_fp32");
    return provider == PROVIDER_CPU || provider == PROVIDER_XNNPACK || provider == PROVIDER_DNNL;
}

const char *provider_option(const struct worker_settings *settings, const char *key,
                            const char *absent)
{
    const struct worker_setting *given =
        worker_setting_find(settings, WORKER_SETTING_PROVIDER, key);
    return given ? given->value : absent;
}

bool provider_option_is_on(const struct worker_settings *settings, const char *key)
{
    uint64_t on;
    return lw_parse_switch(provider_option(settings, key, "0"), &on) && on;
}

const char *provider_openvino_device(const struct worker_settings *settings)
{
    return provider_option(settings, "device_type", "CPU");
}
