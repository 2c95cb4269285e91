/* A made-up model server. Its arguments are settings such as token=2, with times in milliseconds.
 */
#include <lapwing/lapwing.h>

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char **settings;

static double setting(const char *name, double usual)
{
    for (char **word = settings; *word; word++)
        if (strncmp(*word, name, strlen(name)) == 0 && (*word)[strlen(name)] == '=')
            usual = strtod(*word + strlen(name) + 1, NULL);
    return usual;
}

static void spend(double milliseconds)
{
    if (milliseconds > 0)
        usleep((useconds_t)(milliseconds * 1000));
}

static void generate(int run)
{
    for (int i = 0; i < (int)setting("tokens", 5); i++) {
        LAPWING_SCOPE("token");
        spend(setting("token", 1) + (i % 10 == 9 ? setting("tail", 0) : 0));
        if (i == 0 && run == 0) {
            spend(setting("cold", 0));
            LAPWING_SCOPE("compile");
            spend(setting("compile", 0));
        }
    }
}

static void execute(int run)
{
    LAPWING_PHASE("execute");
    {
        LAPWING_SCOPE("prompt");
        spend(setting("prompt", 2));
    }
    double ttft = setting("ttft", 20) + (run == 0 ? setting("first-ttft", 0) : 0);
    lapwing_stat_add_duration(lapwing_stat_get("llm", "ttft"), (int64_t)(ttft * 1e6));
    lapwing_stat_add_value(lapwing_stat_get("llm", "tokens/s"), setting("rate", 100));
    LAPWING_COUNTER("queue", setting("queue", 4));
    generate(run);
    if (setting("crash", 0) > 0)
        abort();
    if (setting("exit", 0) > 0) {
        LAPWING_SCOPE("save");
        spend(setting("exit", 0));
        exit(0);
    }
}

int main(int argc, char **argv)
{
    settings = argv + (argc > 0);
    spend(setting("start", 0));
    lapwing_stat_add_duration(lapwing_stat_get("llm", "open"), (int64_t)(setting("open", 1) * 1e6));
    {
        LAPWING_PHASE("load");
        spend(setting("load", 2));
    }
    if (setting("early-crash", 0) > 0)
        abort();
    if (setting("warmup", 0) > 0) {
        LAPWING_PHASE("warmup");
        LAPWING_SCOPE("token");
        spend(setting("warmup", 0));
        lapwing_stat_add_duration(lapwing_stat_get("llm", "compile"),
                                  (int64_t)(setting("warmup", 0) * 1e6));
    }
    for (int run = 0; run < (int)setting("runs", 1); run++)
        execute(run);
    if (setting("warm-again", 0) > 0) {
        LAPWING_PHASE("warmup");
    }
    if (setting("skip-handlers", 0) > 0)
        _exit(0);
    return (int)setting("status", 0);
}
