/* Starts the agent in a program and in each of its forks, or finds why it must stay out. */
#include "adapters/stacks/agent.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>

struct agent agent;

static uint64_t first_module;
static bool has_other_python;

/* A failure is taken from dlerror, so that the program does not find it there as its own. */
static void *find(const char *symbol)
{
    void *address = dlsym(RTLD_DEFAULT, symbol);
    if (!address)
        dlerror();
    return address;
}

static agent_function as_function(void *address)
{
    agent_function function;
    memcpy((void *)&function, (const void *)&address, sizeof function);
    return function;
}

/* The program comes first. Go's linker leaves it a note of its own. */
static int has_go_note(struct dl_phdr_info *program, size_t size, void *found)
{
    (void)size;
    for (size_t i = 0; i < program->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &program->dlpi_phdr[i];
        const char *at = (const char *)(program->dlpi_addr + segment->p_vaddr);
        static const char name[] = "Go\0";
        *(bool *)found |= segment->p_type == PT_NOTE && segment->p_vaddr &&
                          memmem(at, segment->p_filesz, name, sizeof name);
    }
    return 1;
}

static int is_valgrind(struct dl_phdr_info *module, size_t size, void *unused)
{
    (void)size, (void)unused;
    return strstr(module->dlpi_name, "/vgpreload_") != NULL;
}

/* Each of these has its own ideas about signals and stacks. */
static enum agent_refusal find_refusal(void)
{
    static const char *const sanitizers[] = {"__asan_init", "__tsan_init", "__msan_init",
                                             "__lsan_init", "__hwasan_init"};
    for (size_t i = 0; i < sizeof sanitizers / sizeof *sanitizers; i++)
        if (find(sanitizers[i]))
            return REFUSAL_SANITIZER;
    if (dl_iterate_phdr(is_valgrind, NULL))
        return REFUSAL_VALGRIND;
    bool is_go = false;
    dl_iterate_phdr(has_go_note, &is_go);
    if (is_go)
        return REFUSAL_GO;
    if (!find("gnu_get_libc_version"))
        return REFUSAL_C_LIBRARY;
    return agent_can_check_reads() ? REFUSAL_NONE : REFUSAL_KERNEL;
}

/* Builds without the GIL, or before 3.13 with traced references, lay objects out differently. */
static void find_python(void)
{
    const char *(*version)(void) = (const char *(*)(void))as_function(find("Py_GetVersion"));
    if (!version)
        return;
    const char *text = version();
    char *rest = NULL;
    struct python_runtime python = {.state = (uintptr_t)find("_PyRuntime"),
                                    .code_type = (uintptr_t)find("PyCode_Type")};
    if (strncmp(text, "3.", 2) == 0)
        python.minor = (uint32_t)strtoul(text + 2, &rest, 10);
    if (rest && *rest == '.')
        python.micro = (uint32_t)strtoul(rest + 1, NULL, 10);
    has_other_python = python.minor < PYTHON_OLDEST_MINOR || python.minor > PYTHON_NEWEST_MINOR ||
                       !python.state || !python.code_type || find("_Py_DecRefShared") ||
                       (python.minor < 13 && find("_Py_ForgetReference"));
    if (has_other_python)
        return;
    agent.python = python;
    agent.python_thread_state = (void *(*)(void))as_function(find("PyGILState_GetThisThreadState"));
}

static void join(struct lane *lane, enum agent_refusal refusal)
{
    lane->refusal = refusal;
    lane->first_module = first_module;
    lane->python = agent.python;
    lane->has_other_python = has_other_python;
    lane->uses_signal = agent_program_has_handler();
    agent_call(SYS_prctl, PR_GET_NAME, (long)lane->name, 0, 0);
    agent_call(SYS_readlink, (long)"/proc/self/exe", (long)lane->program, LANE_PATH_BYTES - 1, 0);
    agent_announce_lane(lane);
    if (refusal)
        return;
    agent.process->lane = lane;
    agent.process->pid = (int32_t)agent_call(SYS_getpid, 0, 0, 0, 0);
}

static void start_in_child(void)
{
    int saved_errno = errno;
    struct lane *lane = agent_claim_lane();
    if (lane)
        join(lane, REFUSAL_NONE);
    agent_thread_after_fork();
    errno = saved_errno;
}

static bool prepare_process(void)
{
    struct agent_process *process =
        mmap(NULL, sizeof *process, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    int (*register_fork_handlers)(agent_function, agent_function, agent_function, void *) =
        (__typeof__(register_fork_handlers))as_function(find("__register_atfork"));
    const struct r_debug *loader = find("_r_debug");
    if (process == MAP_FAILED || madvise(process, sizeof *process, MADV_WIPEONFORK) != 0 ||
        !loader || !register_fork_handlers)
        return false;
    agent.process = process;
    first_module = (uintptr_t)loader->r_map;
    find_python();
    return register_fork_handlers(NULL, NULL, start_in_child, NULL) == 0;
}

/* The first call comes before there is a second thread. */
__attribute__((constructor)) void agent_start(void)
{
    static bool has_started;
    if (has_started)
        return;
    has_started = true;
    int saved_errno = errno;
    agent_find_wrapped();
    struct lane *lane = agent_claim_lane();
    enum agent_refusal refusal = lane ? find_refusal() : REFUSAL_NONE;
    if (lane && !refusal && !prepare_process())
        refusal = REFUSAL_KERNEL;
    if (lane)
        join(lane, refusal);
    if (lane && !refusal) {
        agent_take_signal();
        agent_threads_start();
    }
    errno = saved_errno;
}

/* Another file may come to have the same addresses. dlopen is not wrapped, since its search depends
 * on who calls it. */
static void note_unload(void)
{
    if (agent.process && agent.process->lane)
        __atomic_fetch_add(&agent.process->lane->unloads, 1, __ATOMIC_RELEASE);
}

AGENT_EXPORT int dlclose(void *handle)
{
    note_unload();
    int result = AGENT_NEXT(dlclose)(handle);
    note_unload();
    return result;
}
