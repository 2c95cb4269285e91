#include "pip_libraries.h"

#include "api.h"

#include "worker/places.h"

#include <dlfcn.h>
#include <string.h>

/* Each comes after those that it needs. */
static const struct {
    enum provider provider; /* CUDA's also serve the two that it follows. */
    const char *pattern;
} libraries[] = {{PROVIDER_CUDA, "nvidia/*/lib/libcudart.so.*"},
                 {PROVIDER_CUDA, "nvidia/*/lib/libcublasLt.so.*"},
                 {PROVIDER_CUDA, "nvidia/*/lib/libcublas.so.*"},
                 {PROVIDER_CUDA, "nvidia/*/lib/libnvrtc.so.*"},
                 {PROVIDER_CUDA, "nvidia/*/lib/libcurand.so.*"},
                 {PROVIDER_CUDA, "nvidia/*/lib/libcufft.so.*"},
                 {PROVIDER_CUDA, "nvidia/*/lib/libcudnn.so.*"},
                 {PROVIDER_TENSORRT, "tensorrt_libs/libnvinfer.so.*"},
                 {PROVIDER_TENSORRT, "tensorrt_libs/libnvinfer_plugin.so.*"},
                 {PROVIDER_TENSORRT, "tensorrt_libs/libnvonnxparser.so.*"},
                 {PROVIDER_TENSORRT_RTX, "tensorrt_rtx_libs/libtensorrt_rtx.so.*"},
                 {PROVIDER_TENSORRT_RTX, "tensorrt_rtx_libs/libtensorrt_onnxparser_rtx.so.*"}};

/* It never ends the search: two versions of CUDA may be installed, under different names. */
static bool load_file(const char *path, void *context)
{
    (void)context;
    (void)dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    return false;
}

void pip_libraries_load(enum provider provider)
{
    /* Links are not followed, since an installer may link each file to a cache. */
    Dl_info runtime_file;
    if (!provider_is_nvidia(provider) || !dladdr(ort_symbol("OrtGetApiBase"), &runtime_file))
        return;
    const char *path = runtime_file.dli_fname;
    const char *package = strstr(path, "onnxruntime/capi/libonnxruntime.so");
    if (!package)
        return;
    char packages[PATH_MAX];
    snprintf(packages, sizeof packages, "%.*s.", (int)(package - path), path);
    for (size_t i = 0; i < sizeof libraries / sizeof *libraries; i++)
        if (libraries[i].provider == PROVIDER_CUDA || libraries[i].provider == provider)
            places_try_packages(
                &(struct places){.in_packages = libraries[i].pattern, .try_file = load_file},
                packages);
}
