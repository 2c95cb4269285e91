#include "record/settings.h"

#include "os/os.h"

#include <stdlib.h>
#include <string.h>

#define MIB (1ULL << 20)

struct lw_settings lw_settings;

static const struct setting {
    const char *name;
    uint64_t *value;
    uint64_t standard, least, most;
    const char *expected;
} settings[] = {
    {"LAPWING_ENABLE", &lw_settings.enable, 1, 0, 1, "0 or 1"},
    {"LAPWING_RESET_PEAK", &lw_settings.reset_peak, 0, 0, 1, "0 or 1"},
    {"LAPWING_CYCLE_COUNTER", &lw_settings.cycle_counter, 1, 0, 1, "0 or 1"},
    {"LAPWING_MEMORY_LIMIT", &lw_settings.memory_limit, 256 * MIB, MIB, 8192 * MIB,
     "a size from 1M to 8G"},
    {"LAPWING_MAX_DEPTH", &lw_settings.max_depth, 1024, 1, 1000000, "a number from 1 to 1000000"},
    {"LAPWING_KEEP_THREADS", &lw_settings.keep_threads, 64, 0, 1000000,
     "a number from 0 to 1000000"},
    {"LAPWING_MAX_LAPS", &lw_settings.max_laps, 16, 0, 1000000, "a number from 0 to 1000000"},
    {"LAPWING_TIMELINE", &lw_settings.timeline, 0, LW_TIMELINE_LEAST, LW_TIMELINE_MOST,
     "a size from 64K to 7G, such as 64M"},
};

static bool parse_count(const char *text, uint64_t *count, char **rest)
{
    *count = strtoull(text, rest, 10);
    return text[0] >= '0' && text[0] <= '9' && *count != UINT64_MAX;
}

bool lw_parse_size(const char *text, uint64_t *bytes)
{
    static const char units[] = "KkMmGg";
    char *rest;
    if (!parse_count(text, bytes, &rest))
        return false;
    const char *unit = *rest ? strchr(units, *rest) : NULL;
    int shift = unit ? 10 * (int)((unit - units) / 2 + 1) : 0;
    rest += unit ? 1 : 0;
    if (*rest && strcmp(rest, "B") != 0 && strcmp(rest, "b") != 0 && strcmp(rest, "iB") != 0)
        return false;
    if (*bytes > UINT64_MAX >> shift)
        return false;
    *bytes <<= shift;
    return true;
}

/* Returns false for a value that is set but unusable. */
static bool read_setting(const struct setting *setting, uint64_t *value)
{
    const char *text = lw_os_setting(setting->name);
    bool usable =
        text && lw_parse_size(text, value) &&
        (*value == setting->standard || (*value >= setting->least && *value <= setting->most));
    if (!usable)
        *value = setting->standard;
    return usable || !text;
}

void lw_settings_locate_output(void)
{
    static char absolute[LW_PATH_BYTES];
    static const char *located; /* The setting that gave `absolute`, which is its tail. */
    const char *given = lw_os_setting("LAPWING_OUTPUT");
    if (!given || !located || strcmp(given, located) != 0) {
        bool found = given && lw_os_path_absolute(absolute, given) == 0;
        located = found ? absolute + strlen(absolute) - strlen(given) : NULL;
    }
    lw_settings.output = located ? absolute : given;
}

void lw_settings_read(void)
{
    lw_settings_locate_output();
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++)
        read_setting(&settings[i], settings[i].value);
}

uint64_t lw_settings_timeline_room(void)
{
    return lw_settings.timeline > 256 * MIB ? lw_settings.timeline : 256 * MIB;
}

void lw_settings_check(void (*complain)(const char *message))
{
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++) {
        uint64_t value;
        if (read_setting(&settings[i], &value))
            continue;
        char message[200];
        snprintf(message, sizeof message, "%s=%.60s was ignored. Set it to %s.", settings[i].name,
                 lw_os_setting(settings[i].name), settings[i].expected);
        complain(message);
    }
}
