/* Lists the visible GPUs, then marks the steady state for NVIDIA's profilers:
 *     nsys profile --capture-range=cudaProfilerApi --capture-range-end=repeat build/examples/gpu
 * It launches no kernels, so that it builds without CUDA and runs without a GPU. */
#include <lapwing/lapwing.h>

#include <stdio.h>

static void list_gpus(void)
{
    const char *why_none;
    int count = lapwing_gpu_count(&why_none);
    if (count == 0)
        printf("No GPU: %s\n", why_none);
    for (int device = 0; device < count; device++) {
        lapwing_gpu_reading gpu = LAPWING_INIT(lapwing_gpu_reading);
        if (lapwing_gpu_read(device, &gpu) != 0)
            continue;
        printf("%s (%s)\n", gpu.name, gpu.uuid);
        if (gpu.memory_unknown)
            printf("  memory unknown: %s\n", gpu.memory_unknown);
        else
            printf("  %.0f MiB free\n", (double)gpu.free_bytes / (1 << 20));
    }
}

static void step(void)
{
    LAPWING_SCOPE("step");
    for (int64_t until = lapwing_now_ns() + 1000000; lapwing_now_ns() < until;)
        continue;
}

static void decode(int batch)
{
    char info[32];
    snprintf(info, sizeof info, "batch=%d", batch);
    LAPWING_GPU_RANGE("decode", info);
    for (int token = 0; token < 16; token++)
        step();
}

int main(void)
{
    list_gpus();
    step(); /* A warm-up, which the profiler does not capture. */
    decode(8);
    return lapwing_report_print(stdout, NULL) == 0 ? 0 : 1;
}
