/* An instrumented plugin, with scopes in its constructor and destructor too. */
#include <lapwing/lapwing.h>

void plugin_work(void);

__attribute__((constructor)) static void load(void)
{
    LAPWING_SCOPE("load");
}

void plugin_work(void)
{
    LAPWING_SCOPE("work");
    LAPWING_COUNTER("depth", 1);
    lapwing_stat_add_value(lapwing_stat_get("plugin", "size"), 1);
}

__attribute__((destructor)) static void unload(void)
{
    LAPWING_SCOPE("unload");
}
