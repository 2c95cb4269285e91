#include "cli/options/polling.h"

#include "cli/cli.h"
#include "cli/options/values.h"

#include "monitor/gpu.h"
#include "text/typed.h"

#include <ctype.h>
#include <stdlib.h>

#define DEFAULT_INTERVAL_NS 50000000 /* The help repeats it. */
#define SHORTEST_INTERVAL_NS 1000000
#define LONGEST_INTERVAL_NS 3600000000000

enum {
    MOST_GPUS = 64
};

const struct cli_option cli_polling_options[] = {
    {"interval", "TIME", "sample CPU, RSS and GPUs this often (default: 50ms)",
     CLI_STORE_TEXT(struct cli_polling_words, interval)},
    {"gpus", "LIST", "GPUs to sample: all (default), none, or such as 0,2",
     CLI_STORE_TEXT(struct cli_polling_words, gpus)},
    {0},
};

static bool scan_device(const char **text, unsigned long *device)
{
    char *end;
    *text = lw_skip_blanks(*text);
    if (!isdigit((unsigned char)**text))
        return false;
    *device = strtoul(*text, &end, 10);
    *text = lw_skip_blanks(end);
    return *device < MOST_GPUS;
}

/* Such as "0,2" or "0-3, 6". */
static bool parse_devices(const char *text, uint64_t *chosen)
{
    for (unsigned long first, last; scan_device(&text, &first); text++) {
        last = first;
        if (*text == '-') {
            text++;
            if (!scan_device(&text, &last) || last < first)
                return false;
        }
        while (first <= last)
            *chosen |= 1ULL << first++;
        if (*text != ',')
            return *text == '\0';
    }
    return false;
}

static int parse_gpus(const char *text, uint64_t *chosen)
{
    *chosen = lw_is_word(text, "all") ? LW_GPUS_ALL : 0;
    if (*chosen || lw_is_word(text, "none off"))
        return CLI_OK;
    if (!parse_devices(text, chosen))
        return cli_fail("--gpus takes all, none, or devices as CUDA numbers them, such as 0,2, "
                        "not '%s'",
                        text);
    return CLI_OK;
}

int cli_polling_parse(struct cli_polling *polling, const char *interval, const char *gpus)
{
    *polling = (struct cli_polling){.interval_ns = DEFAULT_INTERVAL_NS};
    if (interval &&
        (!lw_parse_duration(interval, &polling->interval_ns) ||
         polling->interval_ns < SHORTEST_INTERVAL_NS || polling->interval_ns > LONGEST_INTERVAL_NS))
        return cli_fail("--interval takes a time from 1ms to 1h, such as 10ms, not '%s'", interval);
    return parse_gpus(gpus ? gpus : "all", &polling->gpus);
}
