/* Which execution provider the settings name, and its options. None of this needs the library. */
#ifndef LW_ONNXRUNTIME_PROVIDER_H
#define LW_ONNXRUNTIME_PROVIDER_H

#include "worker/text.h"

/* Those that need something done for them alone. */
enum provider {
    PROVIDER_CPU,
    PROVIDER_XNNPACK,
    PROVIDER_DNNL,
    PROVIDER_OPENVINO,
    PROVIDER_CUDA,
    PROVIDER_TENSORRT,
    PROVIDER_TENSORRT_RTX,
    PROVIDER_ROCM,
    PROVIDER_MIGRAPHX,
    PROVIDER_CANN,
    PROVIDER_OTHER
};

/* Gives "cuda" for "CUDA" or "CUDAExecutionProvider", in any case. */
struct text provider_short_name(const char *name);

enum provider provider_named(const char *name);
bool provider_is_nvidia(enum provider provider);
bool provider_is_amd(enum provider provider);

/* Whether it computes on the CPU and nowhere else. */
bool provider_is_on_cpu(const struct worker_settings *settings);

/* The value of a --provider-option, or `absent`. */
const char *provider_option(const struct worker_settings *settings, const char *key,
                            const char *absent);
bool provider_option_is_on(const struct worker_settings *settings, const char *key);

/* Such as "CPU", "GPU.1" or "HETERO:GPU,CPU". */
const char *provider_openvino_device(const struct worker_settings *settings);

#endif
