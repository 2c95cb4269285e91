/* Touches 96 MiB and gives it back, then runs phases that stay under that peak. Each holds its
 * memory until a launcher has sampled it, unless there is an argument. It prints what it and the
 * kernel then say. */
#include "format/layout.h"
#include "format/stretch.h"

#include <lapwing/lapwing.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

static int is_hasty;

static long status_value(const char *key)
{
    char line[256];
    long value = -1;
    FILE *status = fopen("/proc/self/status", "r");
    while (fgets(line, sizeof line, status))
        if (strncmp(line, key, strlen(key)) == 0)
            value = strtol(line + strlen(key), NULL, 10);
    fclose(status);
    return value;
}

static const volatile struct lw_header *find_header(void)
{
    char line[8192];
    void *start = NULL;
    FILE *maps = fopen("/proc/self/maps", "r");
    while (!start && fgets(line, sizeof line, maps))
        if (strstr(line, LW_FILE_SUFFIX))
            sscanf(line, "%p", &start);
    fclose(maps);
    return start;
}

static void await_sample(int64_t bytes)
{
    const volatile struct lw_header *header = find_header();
    for (int tries = 0; tries < 30000; tries++, usleep(1000))
        if (lw_stretch_peak_rss(header->stretch, header->stretch_peak) >= bytes)
            return;
    abort();
}

static int spike(void *mebibytes, uint64_t iteration)
{
    size_t bytes = *(size_t *)mebibytes << 20;
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE;
    void *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE, flags, -1, 0);
    if (!is_hasty && iteration == 0)
        await_sample((int64_t)bytes);
    return munmap(pages, bytes);
}

int main(int argc, char **argv)
{
    is_hasty = argv[argc > 0] != NULL;
    spike(&(size_t){96}, 1);
    lapwing_phase_result result = LAPWING_INIT(lapwing_phase_result);
    {
        LAPWING_PHASE("both");
        lapwing_phase_run("larger", spike, &(size_t){48}, NULL, NULL);
        lapwing_phase_run("smaller", spike, &(size_t){16}, NULL, &result);
    }
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("{\"maxrss\": %ld, \"hwm\": %ld, \"threads\": %ld, \"smaller\": %ld, \"sampled\": %d}\n",
           usage.ru_maxrss, status_value("VmHWM:"), status_value("Threads:"),
           (long)result.peak_rss_bytes, result.peak_rss_method == LAPWING_PEAK_SAMPLED);
    lapwing_phase_result_free(&result);
    return 0;
}
