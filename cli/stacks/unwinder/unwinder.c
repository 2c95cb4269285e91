#include "cli/stacks/unwinder/unwinder.h"

#include "cli/memory.h"
#include "cli/stacks/unwinder/naming.h"
#include "cli/stacks/unwinder/shortfalls.h"

#include "os/os.h"

#include <stdio.h>
#include <string.h>

struct thread {
    int32_t id;
    char name[TASK_NAME_BYTES];
    struct logged_thread logged;
    struct logged_sample wait; /* Its latest blocked sample. Its stack is 0 if there is none. */
};

struct process {
    uint32_t number;
    int32_t pid;
    int64_t began_wall_ns;
    char *name, *program;
    /* The agent's and the launcher's messages are not in order with each other. */
    struct modules modules[2];
    struct python_codes codes;
    bool has_jit;
    struct perf_map *jit;
    uint64_t jit_batch; /* In which that was last refreshed. */
    struct thread *threads;
    size_t thread_count;
};

struct unwinder {
    struct stack_log *log;
    struct binaries binaries;
    struct naming naming;
    struct shortfalls shortfalls;
    struct process *processes;
    size_t process_count;
    uint64_t batch;
    struct walk walk;
};

struct unwinder *unwinder_open(struct stack_log *log, bool shows_interpreter)
{
    struct unwinder *unwinder = memory_need(calloc(1, sizeof *unwinder));
    unwinder->log = log;
    unwinder->naming = (struct naming){.log = log, .shows_interpreter = shows_interpreter};
    return unwinder;
}

static void add_process(struct unwinder *unwinder, const struct process_message *message)
{
    char *name = memory_need(strndup(message->name, sizeof message->name));
    char *program =
        memory_need(strndup((const char *)(message + 1), message->head.bytes - sizeof *message));
    if (message->has_other_python)
        shortfalls_note_python(&unwinder->shortfalls, name);
    if (message->refusal) {
        shortfalls_note_refusal(&unwinder->shortfalls, message->refusal, name, program,
                                binaries_open(&unwinder->binaries, program));
        free(name);
        free(program);
        return;
    }
    *MEMORY_PUSH(unwinder->processes, unwinder->process_count) =
        (struct process){.number = message->head.process,
                         .pid = message->pid,
                         .began_wall_ns = message->began_wall_ns,
                         .name = name,
                         .program = program,
                         .codes.minor = message->python_minor};
}

static void end_thread(struct unwinder *unwinder, struct process *process, struct thread *thread)
{
    stack_log_end_thread(unwinder->log, &thread->logged);
    *thread = process->threads[--process->thread_count];
}

static void end_process(struct unwinder *unwinder, struct process *process)
{
    while (process->thread_count)
        end_thread(unwinder, process, process->threads);
    free(process->threads);
    free(process->modules[0].list);
    free(process->modules[1].list);
    python_codes_free(&process->codes);
    if (process->jit)
        perf_map_close(process->jit);
    free(process->name);
    free(process->program);
    *process = unwinder->processes[--unwinder->process_count];
}

static struct thread *find_thread(struct process *process, int32_t id)
{
    for (size_t i = 0; i < process->thread_count; i++)
        if (process->threads[i].id == id)
            return &process->threads[i];
    return NULL;
}

static struct thread *place_thread(struct unwinder *unwinder, struct process *process,
                                   const struct sample_message *sample)
{
    struct thread *thread = find_thread(process, sample->head.thread);
    char name[TASK_NAME_BYTES] = "";
    snprintf(name, sizeof name, "%.*s", (int)sizeof name - 1, sample->thread_name);
    if (thread && strcmp(thread->name, name) == 0)
        return thread;
    thread = thread ? thread : MEMORY_PUSH(process->threads, process->thread_count);
    thread->id = sample->head.thread;
    memcpy(thread->name, name, sizeof name);
    stack_log_name_thread(unwinder->log, &thread->logged, process->pid, thread->id, process->name,
                          name);
    return thread;
}

static bool has_compiled_code(const struct walk *walk)
{
    for (size_t i = 0; i < walk->count; i++)
        if (!walk->frames[i].place.module)
            return true;
    return false;
}

/* Returns whether it reached the root. A perf map is looked for once there is a use for one. */
static bool walk_sample(struct unwinder *unwinder, struct process *process,
                        const struct sample_message *sample, const struct far_page *far_pages)
{
    struct walk *walk = &unwinder->walk;
    walk->count = 0;
    if (!(sample->known_registers >> REGISTER_PC & 1))
        return false;
    struct registers registers = {.known = sample->known_registers};
    memcpy(registers.values, sample->registers, sizeof registers.values);
    walk->modules = &process->modules[sample->head.is_from_outside != 0];
    walk->stack = (struct stack_copy){(const uint8_t *)(far_pages + sample->far_page_count),
                                      sample->stack_address, sample->stack_bytes, far_pages,
                                      sample->far_page_count};
    walk->jit = process->jit;
    walk->has_jit = process->has_jit;
    bool has_root = walk_stack(walk, &registers);
    process->has_jit = walk->has_jit;
    if (process->jit_batch == unwinder->batch || !has_compiled_code(walk))
        return has_root;
    process->jit_batch = unwinder->batch;
    if (!process->jit)
        process->jit = perf_map_open(process->pid, process->began_wall_ns);
    perf_map_refresh(walk->jit = process->jit);
    return walk_stack(walk, &registers);
}

static void take_sample(struct unwinder *unwinder, struct process *process,
                        const struct sample_message *sample)
{
    uint64_t python_bytes = sample->python_count * sizeof(struct python_frame);
    uint64_t far_bytes = sample->far_page_count * sizeof(struct far_page);
    if (python_bytes + far_bytes + sample->stack_bytes > sample->head.bytes - sizeof *sample ||
        sample->activity >= LW_ACTIVITIES)
        return;
    bool has_root = walk_sample(unwinder, process, sample,
                                (const void *)((const char *)(sample + 1) + python_bytes));
    struct python_stack python = {0};
    if (process->codes.minor)
        python = (struct python_stack){&process->codes, (const void *)(sample + 1),
                                       sample->python_count, sample->is_python_cut};
    struct thread *thread = place_thread(unwinder, process, sample);
    const struct logged_sample logged = {
        naming_stack(&unwinder->naming, &unwinder->walk, has_root, python), sample->scope,
        sample->activity, 1, sample->weight_ns};
    if (sample->activity == LW_RUNNING)
        stack_log_add(unwinder->log, &thread->logged, &logged);
    else
        thread->wait = logged;
    stack_log_show(unwinder->log, &thread->logged, &logged, sample->wall_ns);
}

static void take_waited(struct unwinder *unwinder, struct process *process,
                        const struct waited_message *message)
{
    struct thread *thread = find_thread(process, message->head.thread);
    if (!thread || !thread->wait.stack)
        return;
    thread->wait.samples = message->samples;
    thread->wait.ns = message->blocked_ns;
    stack_log_add(unwinder->log, &thread->logged, &thread->wait);
    if (message->queued_ns)
        stack_log_add_queued(unwinder->log, &thread->logged, message->queued_ns);
}

static void take_modules(struct unwinder *unwinder, struct process *process,
                         const struct message *message)
{
    bool side = message->is_from_outside;
    const struct module_sources sources = {&unwinder->binaries, &process->modules[!side],
                                           process->program, process->pid};
    const char *missing = modules_read(&process->modules[side], &sources, message);
    if (missing)
        shortfalls_note_file(&unwinder->shortfalls, missing);
}

static void take(struct unwinder *unwinder, const struct message *message)
{
    const void *whole = message;
    struct process *process = NULL;
    for (size_t i = 0; i < unwinder->process_count && !process; i++)
        if (unwinder->processes[i].number == message->process)
            process = &unwinder->processes[i];
    if (message->type == MESSAGE_ON_TICK)
        stack_log_set_flag(unwinder->log, LW_STACKS_ON_TICK);
    if (message->type == MESSAGE_PROCESS && message->bytes >= sizeof(struct process_message)) {
        add_process(unwinder, whole);
        return;
    }
    if (!process)
        return;
    struct thread *thread;
    if (message->type == MESSAGE_SAMPLE && message->bytes >= sizeof(struct sample_message))
        take_sample(unwinder, process, whole);
    else if (message->type == MESSAGE_WAITED && message->bytes >= sizeof(struct waited_message))
        take_waited(unwinder, process, whole);
    else if (message->type == MESSAGE_CODE && message->bytes >= sizeof(struct code_message))
        python_codes_add(&process->codes, whole);
    else if (message->type == MESSAGE_MODULES)
        take_modules(unwinder, process, message);
    else if (message->type == MESSAGE_THREAD_END &&
             (thread = find_thread(process, message->thread)))
        end_thread(unwinder, process, thread);
    else if (message->type == MESSAGE_PROCESS_END)
        end_process(unwinder, process);
}

size_t unwinder_take(struct unwinder *unwinder, const void *bytes, size_t count)
{
    unwinder->batch++;
    size_t done = 0;
    while (count - done >= sizeof(struct message)) {
        const struct message *message = (const void *)((const char *)bytes + done);
        if (message->bytes < sizeof *message || message->bytes > MOST_MESSAGE_BYTES ||
            message->bytes != message_padded(message->bytes))
            return SIZE_MAX;
        if (message->bytes > count - done)
            break;
        take(unwinder, message);
        done += message->bytes;
    }
    return done;
}

void unwinder_end_processes(struct unwinder *unwinder)
{
    while (unwinder->process_count)
        end_process(unwinder, unwinder->processes);
}

void unwinder_close(struct unwinder *unwinder)
{
    unwinder_end_processes(unwinder);
    free(unwinder->processes);
    naming_free(&unwinder->naming);
    shortfalls_free(&unwinder->shortfalls);
    binaries_close(&unwinder->binaries);
    free(unwinder);
}
