#include "record/stack_agent.h"

#include "record/local.h"

static lw_watch_cursor *watch_cursor;

/* At load time, since the search may call malloc. */
__attribute__((constructor(101))) static void find_agent(void)
{
    if (lw_os_setting("LAPWING_STACKS_EXCHANGE"))
        watch_cursor = (lw_watch_cursor *)lw_os_library_find(NULL, LW_WATCH_CURSOR);
}

void lw_stack_agent_tell(void)
{
    if (watch_cursor)
        watch_cursor(&(struct lw_cursor_places){
            (uintptr_t)&lw_local.cursor, (uintptr_t)&lw_local.resume, (uintptr_t)LW_DROPPING});
}
