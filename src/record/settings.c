#include "record/settings.h"

#include "os/os.h"
#include "text/typed.h"

#include <string.h>

#define MIB (1ULL << 20)

struct lw_settings lw_settings;

static bool parse_timeline(const char *text, uint64_t *bytes)
{
    uint64_t on;
    if (!lw_parse_switch(text, &on))
        return lw_parse_size(text, bytes);
    *bytes = on ? LW_TIMELINE_DEFAULT : 0;
    return true;
}

static const struct setting {
    const char *name;
    uint64_t *value;
    bool (*parse)(const char *text, uint64_t *value);
    uint64_t standard, least, most;
    const char *expected;
} settings[] = {
    {"LAPWING_ENABLE", &lw_settings.enable, lw_parse_switch, 1, 0, 1, "0 or 1"},
    {"LAPWING_RESET_PEAK", &lw_settings.reset_peak, lw_parse_switch, 0, 0, 1, "0 or 1"},
    {"LAPWING_WATCHED", &lw_settings.watched, lw_parse_switch, 0, 0, 1, "0 or 1"},
    {"LAPWING_CYCLE_COUNTER", &lw_settings.cycle_counter, lw_parse_switch, 1, 0, 1, "0 or 1"},
    {"LAPWING_MEMORY_LIMIT", &lw_settings.memory_limit, lw_parse_size, 256 * MIB, MIB, 8192 * MIB,
     "a size from 1M to 8G"},
    {"LAPWING_MAX_DEPTH", &lw_settings.max_depth, lw_parse_whole, 1024, 1, 1000000,
     "a number from 1 to 1000000"},
    {"LAPWING_KEEP_THREADS", &lw_settings.keep_threads, lw_parse_whole, 64, 0, 1000000,
     "a number from 0 to 1000000"},
    {"LAPWING_MAX_LAPS", &lw_settings.max_laps, lw_parse_whole, 16, 0, 1000000,
     "a number from 0 to 1000000"},
    {"LAPWING_MAX_NAMES", &lw_settings.max_names, lw_parse_whole, 10000, 1, 100000000,
     "a number from 1 to 100000000"},
    {"LAPWING_TIMELINE", &lw_settings.timeline, parse_timeline, 0, LW_TIMELINE_LEAST,
     LW_TIMELINE_MOST, "a size from 64K to 7G, such as 64M"},
};

/* Returns false for a value that is set but unusable. */
static bool read_setting(const struct setting *setting, uint64_t *value)
{
    const char *text = lw_os_setting(setting->name);
    bool usable =
        text && setting->parse(text, value) &&
        (*value == setting->standard || (*value >= setting->least && *value <= setting->most));
    if (!usable)
        *value = setting->standard;
    return usable || !text;
}

/* The folder that a tilde stands for, or null. */
static const char *home(void)
{
    const char *folder = lw_os_setting("HOME");
    return folder ? folder : lw_os_setting("USERPROFILE");
}

static bool output_lacks_home(void)
{
    const char *given = lw_os_setting("LAPWING_OUTPUT");
    return given && lw_path_after_home(given) && !home();
}

/* Writes `start` as an absolute path, and then `rest`. */
static bool join_absolute(char absolute[static LW_PATH_BYTES], const char *start, const char *rest)
{
    if (lw_os_path_absolute(absolute, start) != 0)
        return false;
    size_t used = strlen(absolute), room = LW_PATH_BYTES - used;
    return (size_t)snprintf(absolute + used, room, "%s", rest) < room;
}

static void locate_output(void)
{
    static char absolute[LW_PATH_BYTES];
    static const char *located; /* The relative setting that gave `absolute`, which is its tail. */
    const char *given = lw_os_setting("LAPWING_OUTPUT");
    const char *in_home = given ? lw_path_after_home(given) : NULL;
    if (in_home) {
        located = NULL;
        lw_settings.output = home() && join_absolute(absolute, home(), in_home) ? absolute : NULL;
        return;
    }
    if (!given || !located || strcmp(given, located) != 0) {
        bool found = given && lw_os_path_absolute(absolute, given) == 0;
        located = found ? absolute + strlen(absolute) - strlen(given) : NULL;
    }
    lw_settings.output = located ? absolute : given;
}

void lw_settings_read(void)
{
    locate_output();
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++)
        read_setting(&settings[i], settings[i].value);
}

uint64_t lw_settings_timeline_room(void)
{
    return lw_settings.timeline > 256 * MIB ? lw_settings.timeline : 256 * MIB;
}

void lw_settings_check(void (*complain)(const char *message))
{
    if (output_lacks_home())
        complain("LAPWING_OUTPUT was ignored: it starts with ~, and HOME is not set.");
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
