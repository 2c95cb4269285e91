/* Stands in for libcuda.so.1, built with NVIDIA's own headers. With STANDIN_LOG set it prints each
 * start and stop. It aborts if they do not alternate in each context, which is a letter in memory.
 */
#include <cuda.h>
#include <cudaProfiler.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static _Thread_local CUcontext current, beneath;
static pid_t profiled_by[128]; /* Unguarded, so that TSan sees any calls that overlap. */

static int letter(void)
{
    return *(const char *)current;
}

static void print_event(const char *event)
{
    if (getenv("STANDIN_LOG"))
        dprintf(STDOUT_FILENO, "%s %c\n", event, letter());
}

/* The cards of the stand-in NVML: in PCI order they are 1, 0, 2, and here the fastest is first. */
CUresult cuInit(unsigned int Flags)
{
    const char *words = getenv("STANDIN");
    fclose(fopen("cuda started", "we"));
    return Flags || getenv("CUDA_VISIBLE_DEVICES") || (words && strstr(words, "cudaless"))
               ? CUDA_ERROR_NO_DEVICE
               : CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *count)
{
    *count = 3;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal)
{
    *device = ordinal;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetUuid(CUuuid *uuid, CUdevice dev)
{
    memset(uuid->bytes, 0x11 * dev, sizeof uuid->bytes);
    memset(uuid->bytes, dev == 2 ? 0xbb : 0xaa, 2);
    return CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext *pctx)
{
    *pctx = current;
    return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent(CUcontext ctx)
{
    beneath = current;
    current = ctx;
    return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext *pctx)
{
    *pctx = current;
    current = beneath;
    return CUDA_SUCCESS;
}

CUresult cuProfilerStart(void)
{
    if (!current)
        return CUDA_ERROR_INVALID_CONTEXT;
    if (profiled_by[letter()] == getpid())
        abort();
    profiled_by[letter()] = getpid();
    print_event("start");
    return CUDA_SUCCESS;
}

CUresult cuProfilerStop(void)
{
    if (!current || profiled_by[letter()] != getpid())
        abort();
    profiled_by[letter()] = 0;
    print_event("stop");
    return CUDA_SUCCESS;
}
