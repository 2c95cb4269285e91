/* Stands in for libcuda.so.1, built with NVIDIA's own headers. With STANDIN_LOG set it prints each
 * start and stop. It aborts if they do not alternate in one context. */
#include <cuda.h>
#include <cudaProfiler.h>

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static _Thread_local CUcontext current, beneath;
static CUcontext profiled; /* Unguarded, so that TSan sees any calls that overlap. */
static pid_t profiled_by;

static void print_event(const char *event)
{
    if (getenv("STANDIN_LOG"))
        dprintf(STDOUT_FILENO, "%s\n", event);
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
    if (profiled && profiled_by == getpid())
        abort();
    profiled = current;
    profiled_by = getpid();
    print_event("start");
    return CUDA_SUCCESS;
}

CUresult cuProfilerStop(void)
{
    if (!current || profiled != current || profiled_by != getpid())
        abort();
    profiled = NULL;
    print_event("stop");
    return CUDA_SUCCESS;
}
