/* Finds the processes of the tree that have no agent, for the unwinder to say why. */
#include "cli/stacks/collector.h"

#include "os/others.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    /* The loader of a large program works for a while before it reaches the agent. */
    LOADING_CPU_NS = 200000000
};

static void report(struct collector *collector, const char *name, const char *program)
{
    struct {
        struct process_message fixed;
        char program[LANE_PATH_BYTES];
    } message = {.fixed = {.head = {sizeof message, MESSAGE_PROCESS}, .refusal = REFUSAL_NO_AGENT}};
    snprintf(message.fixed.name, sizeof message.fixed.name, "%s", name);
    snprintf(message.program, sizeof message.program, "%s", program);
    outlet_add(&collector->outlet, 0, &message.fixed.head);
}

static bool has_agent(struct collector *collector, int64_t pid, int64_t thread)
{
    for (size_t i = 0; i < collector->process_count; i++) {
        struct watched_process *process = &collector->processes[i];
        if (process->pid == pid &&
            (blocked_open_memory(process, (int32_t)thread) || process->is_private))
            return true;
    }
    return false;
}

static void visit(int64_t pid, void *context)
{
    struct collector *collector = context;
    struct lw_os_other other;
    if (!lw_os_other_read(pid, &other) || !other.memory.mapped)
        return;
    int64_t cpu_ns = other.own.user_ns + other.own.system_ns;
    if (cpu_ns >= LOADING_CPU_NS && !has_agent(collector, pid, other.memory_id)) {
        char path[32], program[LANE_PATH_BYTES] = "";
        snprintf(path, sizeof path, "/proc/%d/exe", (int)pid);
        if (readlink(path, program, sizeof program - 1) < 0)
            *program = '\0';
        report(collector, other.name, program);
        collector->has_command_joined |= pid == collector->command_pid;
    }
    lw_os_other_children(pid, other.threads, visit, collector);
}

void strangers_find(struct collector *collector)
{
    visit(collector->command_pid, collector);
}

/* It has ended by now, so its file is found as execvp found it. */
void strangers_report_command(struct collector *collector, const char *command)
{
    if (collector->has_command_joined)
        return;
    char program[LANE_PATH_BYTES];
    const char *slash = strrchr(command, '/'), *folders = slash ? NULL : getenv("PATH");
    snprintf(program, sizeof program, "%s", command);
    for (size_t length; folders && *folders; folders += length + (folders[length] == ':')) {
        length = strcspn(folders, ":");
        snprintf(program, sizeof program, "%.*s%s%s", (int)length, folders, length ? "/" : "",
                 command);
        if (access(program, X_OK) == 0)
            break;
    }
    report(collector, slash ? slash + 1 : command, program);
}
