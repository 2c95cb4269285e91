/* A monitor and two phases on the stand-in GPUs, for tests/cli/test_gpu.py. */
#include <lapwing/lapwing.h>

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static lapwing_monitor *monitor;

/* Whole, since the monitor's thread may read it at any moment. */
static int hold(void *mebibytes, uint64_t iteration)
{
    (void)iteration;
    FILE *file = fopen("next", "we");
    if (!file)
        return 1;
    fprintf(file, "%d %d 80\n", getpid(), *(int *)mebibytes);
    return fclose(file) || rename("next", getenv("STANDIN_LOAD"));
}

static lapwing_monitor_gpu_figures first_gpu(void)
{
    lapwing_monitor_gpu_figures gpu = LAPWING_INIT(lapwing_monitor_gpu_figures);
    if (lapwing_monitor_read_gpu(monitor, 0, &gpu) != 0)
        exit(1);
    return gpu;
}

static void spike(void)
{
    LAPWING_PHASE("execute");
    hold(&(int){900}, 0);
    while (first_gpu().peak_process_bytes < 900 << 20)
        usleep(1000);
    hold(&(int){400}, 0);
}

int main(void)
{
    lapwing_phase_options load = {.size = sizeof load, .runs = 1, .gpu_memory = LAPWING_READ_ENDS};
    lapwing_monitor_options options = {.size = sizeof options, .interval_ns = 1000000, .gpus = 1};
    if (hold(&(int){100}, 0) || lapwing_phase_run("load", hold, &(int){300}, &load, NULL) ||
        lapwing_monitor_create(&options, &monitor) || lapwing_monitor_start(monitor))
        return 1;
    spike();
    lapwing_monitor_stop(monitor);
    lapwing_monitor_figures figures = LAPWING_INIT(lapwing_monitor_figures);
    lapwing_monitor_read(monitor, &figures);
    lapwing_monitor_gpu_figures gpu = first_gpu();
    printf("%d %s %lld %g %d\n", figures.gpu_count, gpu.uuid, (long long)gpu.peak_used_bytes >> 20,
           gpu.peak_utilization, gpu.mean_used_bytes < gpu.peak_used_bytes);
    lapwing_monitor_free(monitor);
    return 0;
}
