/* Copies the interrupted thread to the launcher. All of this runs in the signal handler. */
#include "adapters/stacks/agent.h"

#include "base/hash.h"
#include "stats/stack_kinds.h"

#include <errno.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/uio.h>

enum {
    CHECKED_PAGES = 24,
    RED_ZONE_BYTES = 128, /* Below the stack pointer, where a function may still keep registers. */
    COPIED_BYTES_PER_MS = 32 << 10
};

struct own_capture {
    struct capture capture;
    /* What has proved readable during this sample: the copied stack, and the latest other pages. */
    uint64_t stack_address, stack_bytes;
    uint64_t checked[CHECKED_PAGES];
    size_t check_count;
};

/* The kernel reads the mask before it refuses the operation, and no sandbox denies this call. */
static bool is_readable(uint64_t page)
{
    return page && agent_call(SYS_rt_sigprocmask, -1, (long)page, 0, KERNEL_MASK_BYTES) == -EINVAL;
}

bool agent_can_check_reads(void)
{
    return is_readable((uintptr_t)&agent) && !is_readable(PAGE_BYTES);
}

static bool check_page(struct own_capture *own, uint64_t page)
{
    for (size_t i = 0; i < CHECKED_PAGES; i++)
        if (own->checked[i] == page)
            return true;
    if (!is_readable(page * PAGE_BYTES))
        return false;
    own->checked[own->check_count++ % CHECKED_PAGES] = page;
    return true;
}

static bool read_own(struct target_memory *memory, uint64_t address, void *to, size_t bytes)
{
    struct own_capture *own = (struct own_capture *)(void *)memory;
    if (address < PAGE_BYTES || address + bytes < address)
        return false;
    if (address < own->stack_address || address + bytes > own->stack_address + own->stack_bytes)
        for (uint64_t page = address / PAGE_BYTES; page * PAGE_BYTES < address + bytes; page++)
            if (!check_page(own, page))
                return false;
    memcpy(to, (const void *)address, bytes);
    return true;
}

/* Returns how many bytes, or -1 if the call is denied. */
static ssize_t copy_by_kernel(uint64_t address, void *to, size_t bytes)
{
    const struct iovec local = {to, bytes}, remote = {(void *)address, bytes};
    int saved_errno = errno;
    ssize_t copied = process_vm_readv(agent.process->pid, &local, 1, &remote, 1, 0);
    bool is_denied = copied < 0 && errno != EFAULT;
    errno = saved_errno;
    return copied < 0 && !is_denied ? 0 : copied;
}

static bool read_fleeting(struct target_memory *memory, uint64_t address, void *to, size_t bytes)
{
    (void)memory;
    return copy_by_kernel(address, to, bytes) == (ssize_t)bytes;
}

/* For memory that may not be this thread's stack, and that another may unmap after any check. */
static bool read_foreign(struct target_memory *memory, uint64_t address, void *to, size_t bytes)
{
    ssize_t copied = copy_by_kernel(address, to, bytes);
    if (copied < 0)
        return read_own(memory, address, to, bytes);
    size_t done = (size_t)copied;
    memset((char *)to + done, 0, bytes - done);
    return done == bytes;
}

static bool send_to_lane(struct capture *capture, const struct message *message)
{
    (void)capture;
    return agent_send(message);
}

static void read_own_folder(struct capture *capture, char *to, size_t room)
{
    (void)capture;
    if (agent_call(SYS_getcwd, (long)to, (long)room, 0, 0) <= 0)
        *to = '\0';
}

static void copy_registers(struct sample_message *sample, const greg_t *saved)
{
    static const uint8_t places[REGISTERS] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                              REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                              REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
    for (size_t i = 0; i < REGISTERS; i++)
        sample->registers[i] = (uint64_t)saved[places[i]];
    sample->known_registers = (1U << REGISTERS) - 1;
}

static void find_stack(const struct agent_thread *self, struct sample_message *sample)
{
    uint64_t pointer = sample->registers[REGISTER_STACK], start = pointer - RED_ZONE_BYTES;
    if (start / PAGE_BYTES != pointer / PAGE_BYTES && !is_readable(start & ~(PAGE_BYTES - 1ULL)))
        start = pointer;
    uint64_t wanted = start + capture_stack_bytes(&self->published, start);
    uint64_t end = start & ~(PAGE_BYTES - 1ULL);
    while (end < wanted && is_readable(end))
        end += PAGE_BYTES;
    end = end < wanted ? end : wanted;
    sample->stack_address = start;
    sample->stack_bytes = end > start ? (uint32_t)(end - start) : 0;
}

/* Only some samples of a very large stack are copied, and each then stands for the others too. */
static bool is_chosen(struct agent_thread *self, struct sample_message *sample)
{
    uint64_t allowed = sample->weight_ns * COPIED_BYTES_PER_MS / 1000000 + PAGE_BYTES;
    uint64_t bytes = sample->stack_bytes + sample->far_page_count * sizeof(struct far_page);
    if (bytes <= allowed)
        return true;
    sample->weight_ns = sample->weight_ns * bytes / allowed;
    return lw_hash_mix(++self->random) % bytes < allowed;
}

static bool send_sample(const struct agent_thread *self, struct target_memory *memory,
                        struct sample_message *sample)
{
    size_t python_bytes = sample->python_count * sizeof *self->scratch.python;
    size_t far_bytes = sample->far_page_count * sizeof(struct far_page);
    sample->head.bytes =
        (uint32_t)message_padded(sizeof *sample + python_bytes + far_bytes + sample->stack_bytes);
    struct message *message = agent_reserve(sample->head.bytes);
    if (!message)
        return false;
    char *at = (char *)message;
    memcpy(at, sample, sizeof *sample);
    memcpy(at + sizeof *sample, self->scratch.python, python_bytes);
    struct far_page *page = (void *)(at + sizeof *sample + python_bytes);
    for (size_t i = 0; i < sample->far_page_count; i++, page++) {
        page->address = self->scratch.far_pages[i];
        read_foreign(memory, page->address, page->bytes, sizeof page->bytes);
    }
    if (sample->stack_address + sample->stack_bytes == self->published.stack_end)
        memcpy(page, (const void *)sample->stack_address, sample->stack_bytes);
    else
        read_foreign(memory, sample->stack_address, page, sample->stack_bytes);
    agent_commit(message);
    return true;
}

void agent_sample(struct agent_thread *self, const ucontext_t *context, bool is_from_timer)
{
    if (LW_LOAD(agent.table->is_closed)) {
        agent_thread_pause(self, true);
        return;
    }
    const greg_t *saved = context->uc_mcontext.gregs;
    /* The syscall instruction leaves its return address in rcx, and the flags in r11. */
    bool is_after_call = saved[REG_RCX] == saved[REG_RIP] && saved[REG_R11] == saved[REG_EFL];
    int64_t weight_ns = agent_weigh(self, is_from_timer, is_after_call);
    if (weight_ns <= 0)
        return;
    struct sample_message sample = {.head = {.type = MESSAGE_SAMPLE, .thread = self->id},
                                    .weight_ns = (uint64_t)weight_ns,
                                    .activity = LW_RUNNING};
    copy_registers(&sample, saved);
    find_stack(self, &sample);
    struct lane *lane = agent.process->lane;
    struct own_capture own = {.capture = {{read_foreign},
                                          send_to_lane,
                                          read_own_folder,
                                          read_fleeting,
                                          &agent.process->history,
                                          &self->scratch},
                              .stack_address = sample.stack_address,
                              .stack_bytes = sample.stack_bytes};
    capture_far_pages(&own.capture, &self->published, &sample);
    own.capture.memory.read = read_own;
    if (!is_chosen(self, &sample))
        return;
    agent_call(SYS_prctl, PR_GET_NAME, (long)sample.thread_name, 0, 0);
    sample.scope = capture_scope(&own.capture, &self->published);
    uint64_t python_state = agent.python_thread_state ? (uintptr_t)agent.python_thread_state() : 0;
    if (!capture_modules(&own.capture, lane->first_module, LW_ACQUIRE(lane->unloads)) ||
        !capture_python(&own.capture, &agent.python, python_state, &sample) ||
        !send_sample(self, &own.capture.memory, &sample))
        __atomic_fetch_add(&lane->lost_ns, sample.weight_ns, __ATOMIC_RELAXED);
}
