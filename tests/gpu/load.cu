#include "load.h"

#include <cuda_runtime.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void require(cudaError_t error, const char *what)
{
    if (error == cudaSuccess)
        return;
    fprintf(stderr, "CUDA could not %s: %s\n", what, cudaGetErrorString(error));
    exit(2);
}

static __device__ unsigned long long now_ns()
{
    unsigned long long ns;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(ns));
    return ns;
}

static __global__ void spin(unsigned long long ns)
{
    for (unsigned long long from = now_ns(); now_ns() - from < ns;)
        continue;
}

int load_device_count(void)
{
    int count;
    require(cudaGetDeviceCount(&count), "count its devices");
    return count;
}

void load_device_uuid(int device, unsigned char uuid[16])
{
    cudaDeviceProp properties;
    require(cudaGetDeviceProperties(&properties, device), "describe a device");
    memcpy(uuid, properties.uuid.bytes, sizeof properties.uuid.bytes);
}

void load_begin(void)
{
    load_spin(0);
    load_wait();
}

void load_allocate(size_t bytes)
{
    void *memory;
    require(cudaMalloc(&memory, bytes), "allocate");
}

void load_spin(double seconds)
{
    spin<<<64, 64>>>(static_cast<unsigned long long>(seconds * 1e9));
    require(cudaGetLastError(), "launch a kernel");
}

void load_wait(void)
{
    require(cudaDeviceSynchronize(), "finish a kernel");
}
