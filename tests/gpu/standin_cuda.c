/* Stands in for libcuda.so.1, built with NVIDIA's own headers. With STANDIN_LOG set it prints each
 * start and stop. It aborts if they do not alternate in each context, which is a letter in memory.
 */
#include <cuda.h>
#include <cudaProfiler.h>

#include <stdio.h>
#include <stdlib.h>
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
