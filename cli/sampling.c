#include "sampling.h"

#include "cli.h"
#include "duration.h"

#include "monitor/gpu.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define DEFAULT_INTERVAL_NS 50000000 /* The help repeats it. */
#define SHORTEST_INTERVAL_NS 1000000
#define LONGEST_INTERVAL_NS 3600000000000

enum {
    MOST_GPUS = 64
};

static bool parse_devices(const char *text, uint64_t *chosen)
{
    for (char *end; isdigit((unsigned char)*text); text = end + 1) {
        unsigned long device = strtoul(text, &end, 10);
        if (device >= MOST_GPUS)
            return false;
        *chosen |= 1ULL << device;
        if (*end != ',')
            return *end == '\0';
    }
    return false;
}

static int parse_gpus(const char *text, uint64_t *chosen)
{
    *chosen = strcmp(text, "all") == 0 ? LW_GPUS_ALL : 0;
    if (*chosen || strcmp(text, "none") == 0)
        return CLI_OK;
    if (!parse_devices(text, chosen))
        return cli_fail("--gpus takes all, none, or devices as CUDA numbers them, such as 0,2, "
                        "not '%s'",
                        text);
    return CLI_OK;
}

int cli_sampling_parse(struct cli_sampling *sampling, const char *interval, const char *gpus)
{
    *sampling = (struct cli_sampling){.interval_ns = DEFAULT_INTERVAL_NS};
    if (interval && (!cli_duration_parse(interval, &sampling->interval_ns) ||
                     sampling->interval_ns < SHORTEST_INTERVAL_NS ||
                     sampling->interval_ns > LONGEST_INTERVAL_NS))
        return cli_fail("--interval takes a time from 1ms to 1h, such as 10ms, not '%s'", interval);
    return parse_gpus(gpus ? gpus : "all", &sampling->gpus);
}
