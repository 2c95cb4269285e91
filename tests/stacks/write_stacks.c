/* Writes a recording of sampled stacks to the folder given, from a script on standard input.
 * tests/cli/made_up_stacks.py writes the scripts. A line's fields are separated by tabs:
 *
 *   open NS NAME | close NS                        the program's scopes, before all else
 *   start HZ WALL_NS CPU_NS TITLE                  with a WALL_NS of 0 there is no command
 *   thread PID ID PROGRAM NAME                     adds or renames it, and makes it the current one
 *   site KIND LINE INLINED GUESSED FUNCTION FILE MODULE       numbered from 0
 *   add ACTIVITY SAMPLES NS SCOPES SITE...         SCOPES is as "outer;inner"
 *   show ACTIVITY 0 BLOCKED_NS SCOPES SITE...
 *   queued NS | end | flag FLAG
 *   sync                                           prints a line */
#include "cli/memory.h"
#include "cli/stacks/unwinder/stack_log.h"

#include "api/private.h"
#include "format/command.h"
#include "format/warmup.h"
#include "record/recorder.h"
#include "record/scope.h"

#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *folder;
static struct stack_log *stack_log;
static struct lw_command_record *command;
static char *fields;

static struct event {
    int64_t ns;
    char *name; /* Null for a scope's end. */
} * events;
static struct logged_thread *threads, *thread;
static struct lw_index threads_by_id;
static uint32_t *sites;
static size_t event_count, thread_count, site_count;

static char *text(void)
{
    return fields ? strsep(&fields, "\t") : "";
}

static int64_t number(void)
{
    return strtoll(text(), NULL, 10);
}

static void add_event(bool opens)
{
    struct event *event = MEMORY_PUSH(events, event_count);
    event->ns = number();
    event->name = opens ? strdup(text()) : NULL;
}

static _Noreturn void record_scopes(int64_t from_ns)
{
    setenv("LAPWING_OUTPUT", folder, 1);
    setenv("LAPWING_CYCLE_COUNTER", "0", 1);
    for (size_t i = 0; i < event_count && lw_recorder_start(); i++) {
        uint64_t ticks = (uint64_t)(from_ns + events[i].ns);
        if (events[i].name)
            lw_scope_open_at(events[i].name, ticks);
        else
            lw_scope_unwind_at(lw_scope_depth() - 1, ticks);
    }
    close(STDIN_FILENO); /* Or exit would move the parent's place in the script. */
    exit(0);
}

static void start(void)
{
    uint32_t rate_hz = (uint32_t)number();
    int64_t wall_ns = number(), cpu_ns = number();
    const char *title = text();
    pid_t pid = fork();
    if (pid == 0)
        record_scopes(lw_os_monotonic_ns() - (event_count ? events[event_count - 1].ns : 0));
    struct lw_command_record head = {
        .process_key = lw_os_process_key(pid),
        .pid = pid,
        .started_wall_ns = lw_os_wall_ns() - wall_ns,
        .sequence = 1,
        .totals[1] = {.flags = LW_COMMAND_PSS_OFF, .wall_ns = wall_ns, .user_ns = cpu_ns}};
    waitpid(pid, NULL, 0);
    if (lw_recorder_start_launcher(folder) != 0)
        exit(1);
    if (wall_ns) {
        command = lapwing_private_record(LW_RECORD_COMMAND, &head, sizeof head, strlen(title) + 1);
        memcpy(command->title, title, strlen(title));
    }
    stack_log = stack_log_open(head.process_key, rate_hz);
}

static void name_thread(void)
{
    int32_t pid = (int32_t)number(), id = (int32_t)number();
    uint32_t at = memory_place(&threads_by_id, (uint64_t)id, thread_count);
    thread = at == thread_count ? MEMORY_PUSH(threads, thread_count) : &threads[at];
    const char *program = text();
    stack_log_name_thread(stack_log, thread, pid, id, program, text());
}

static void add_site(void)
{
    struct logged_site site = {.kind = (enum lw_function_kind)number()};
    site.line = (uint32_t)number();
    site.is_inlined = number();
    site.is_guessed = number();
    site.function = text();
    site.file = text();
    site.module = text();
    *MEMORY_PUSH(sites, site_count) = stack_log_site(stack_log, &site);
}

static void add_sample(bool is_present)
{
    struct logged_sample sample = {.activity = (enum lw_activity)number()};
    sample.samples = (uint32_t)number();
    sample.ns = (uint64_t)number();
    for (char *path = text(); path && *path;)
        sample.scope =
            lw_path_of(sample.scope, lw_key(lw_hash_text(strsep(&path, ";")), LW_NODE_BLOCK));
    uint32_t *stack = NULL;
    size_t count = 0;
    while (fields)
        *MEMORY_PUSH(stack, count) = sites[number()];
    sample.stack = stack_log_stack(stack_log, stack, count);
    free(stack);
    if (is_present)
        stack_log_show(stack_log, thread, &sample, lw_os_wall_ns() - (int64_t)sample.ns);
    else
        stack_log_add(stack_log, thread, &sample);
}

static void obey(const char *word)
{
    if (strcmp(word, "open") == 0 || strcmp(word, "close") == 0)
        add_event(*word == 'o');
    else if (strcmp(word, "start") == 0)
        start();
    else if (strcmp(word, "thread") == 0)
        name_thread();
    else if (strcmp(word, "site") == 0)
        add_site();
    else if (strcmp(word, "add") == 0 || strcmp(word, "show") == 0)
        add_sample(*word == 's');
    else if (strcmp(word, "queued") == 0)
        stack_log_add_queued(stack_log, thread, (uint64_t)number());
    else if (strcmp(word, "end") == 0)
        stack_log_end_thread(stack_log, thread);
    else if (strcmp(word, "flag") == 0)
        stack_log_set_flag(stack_log, (enum lw_stacks_flag)number());
    else if (strcmp(word, "sync") != 0 || puts("done") < 0 || fflush(stdout) != 0)
        exit(2);
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    folder = argv[1];
    char *line = NULL;
    for (size_t room = 0; getline(&line, &room, stdin) > 0;) {
        line[strcspn(line, "\n")] = '\0';
        fields = line;
        obey(text());
    }
    free(line);
    if (command)
        command->totals[1].flags |= LW_COMMAND_ENDED;
    stack_log_set_flag(stack_log, LW_STACKS_ENDED);
    stack_log_close(stack_log);
    return 0;
}
