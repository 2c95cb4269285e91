/* Each page of code that this touches raises the smallest peak that can be measured, so it calls
 * nothing else of Lapwing's until the last run has ended. */
#include "cli/bench/command/fork_server_loop.h"

#include "cli/bench/command/collect/scratch.h"
#include "cli/cli.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define SECOND_NS 1000000000
#define GRACE_NS 500000000 /* For a program to clean up, before it is killed. */
#define NEVER INT64_MAX
#define EXIT_NOT_FOUND 127
#define MOST_SEGMENTS 32

struct loop {
    sigset_t awaited, inherited_mask;
    int64_t own_cpu_ns;
    int pipe, nothing;
    const char *folders;
};

static int64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * SECOND_NS + now.tv_nsec;
}

static int64_t cpu_ns_of(const struct rusage *usage)
{
    return ((int64_t)usage->ru_utime.tv_sec + usage->ru_stime.tv_sec) * SECOND_NS +
           ((int64_t)usage->ru_utime.tv_usec + usage->ru_stime.tv_usec) * 1000;
}

/* `folder` is one of PATH's, and so may end at a colon. */
static bool join_path(char path[PATH_MAX], const char *folder, const char *name)
{
    size_t length = (size_t)(strchrnul(folder, ':') - folder), name_size = strlen(name) + 1;
    if (length + 1 + name_size > PATH_MAX)
        return false;
    memcpy(path, folder, length);
    path[length] = '/';
    memcpy(path + length + (length > 0), name, name_size);
    return true;
}

/* execvp would search on the clock, and so favour a program that comes early on PATH. */
static const char *find_folder(const char *folders, const char *name, char path[PATH_MAX])
{
    for (const char *folder = folders;; folder++) {
        struct stat file;
        if (join_path(path, folder, name) && stat(path, &file) == 0 && S_ISREG(file.st_mode) &&
            access(path, X_OK) == 0)
            return folder;
        folder = strchrnul(folder, ':');
        if (!*folder)
            return NULL;
    }
}

/* Returns the signal, or 0 at the deadline. */
static int await_signal(const struct loop *loop, int64_t deadline_ns)
{
    for (;;) {
        int64_t left_ns = deadline_ns - now_ns();
        if (left_ns <= 0)
            return 0;
        struct timespec left = {(time_t)(left_ns / SECOND_NS), (long)(left_ns % SECOND_NS)};
        int signal = sigtimedwait(&loop->awaited, NULL, deadline_ns == NEVER ? NULL : &left);
        if (signal > 0)
            return signal;
    }
}

static bool has_ended(pid_t child)
{
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)child, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid;
}

/* The leader is reaped last, so that its group's number cannot have passed to another. */
static void end_group(const struct loop *loop, pid_t child, int signal)
{
    kill(-child, signal);
    kill(-child, SIGCONT);
    int64_t deadline_ns = now_ns() + GRACE_NS;
    while (!has_ended(child) && await_signal(loop, deadline_ns)) {
    }
    kill(-child, SIGKILL);
    kill(child, SIGKILL); /* It may have left the group. */
    waitpid(child, NULL, 0);
}

static struct cli_run_result await_end(const struct loop *loop, pid_t child, int64_t deadline_ns,
                                       struct rusage *usage)
{
    for (;;) {
        int signal = await_signal(loop, deadline_ns), status;
        if (signal != SIGCHLD) {
            end_group(loop, child, signal ? signal : SIGTERM);
            return (struct cli_run_result){.end = signal ? CLI_RUN_INTERRUPTED : CLI_RUN_TIMED_OUT,
                                           .code = signal};
        }
        if (wait4(child, &status, WNOHANG | WUNTRACED, usage) != child)
            continue;
        if (WIFEXITED(status))
            return (struct cli_run_result){.end = CLI_RUN_EXITED, .code = WEXITSTATUS(status)};
        if (WIFSIGNALED(status))
            return (struct cli_run_result){.end = CLI_RUN_KILLED, .code = WTERMSIG(status)};
        if (WSTOPSIG(status) == SIGTTIN || WSTOPSIG(status) == SIGTTOU) {
            end_group(loop, child, SIGTERM);
            return (struct cli_run_result){.end = CLI_RUN_WANTS_TERMINAL};
        }
    }
}

/* Returns 0 or an errno. posix_spawn would reset every signal's action on the clock, and touch
 * enough of the C library to outgrow the smallest programs. No handler can run in this child. */
static int spawn(const struct loop *loop, const char *program,
                 const struct cli_run_request *request, pid_t *child)
{
    volatile int error = 0;
    // NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork)
    pid_t pid = vfork();
    if (pid == 0) {
        setpgid(0, 0);
        sigprocmask(SIG_SETMASK, &loop->inherited_mask, NULL);
        execve(program, request->argv, request->environment);
        error = errno;
        _exit(EXIT_NOT_FOUND);
    }
    // NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork)
    if (pid < 0)
        return errno;
    if (error)
        waitpid(pid, NULL, 0);
    *child = pid;
    return error;
}

struct start {
    pid_t child;
    int64_t ns;
    const char *folder;
};

/* Returns 0 or an errno. `start->folder` says where to try first. */
static int start_program(const struct loop *loop, const struct cli_run_request *request,
                         struct start *start)
{
    char path[PATH_MAX];
    const char *name = request->argv[0];
    bool is_path = strchr(name, '/'),
         is_guess = start->folder && join_path(path, start->folder, name);
    if (!is_path && !is_guess && !(start->folder = find_folder(loop->folders, name, path)))
        return ENOENT;
    start->ns = now_ns();
    int error = spawn(loop, is_path ? name : path, request, &start->child);
    if (!error || !is_guess)
        return error;
    start->folder = NULL;
    return start_program(loop, request, start);
}

static void rewind_stream(const struct cli_stream *stream)
{
    if (stream->kind == CLI_STREAM_OPEN && stream->from >= 0)
        lseek(stream->descriptor, stream->from, SEEK_SET);
}

/* Opening a FIFO would otherwise wait for its other end, with no timeout. */
static bool open_as(int target, const char *path)
{
    int flags = target == STDIN_FILENO ? O_RDONLY : O_WRONLY | O_CREAT | O_TRUNC;
    int file = open(path, flags | O_NONBLOCK | O_NOCTTY, 0666);
    if (file < 0)
        return false;
    bool is_set = fcntl(file, F_SETFL, 0) == 0 && dup2(file, target) >= 0;
    close(file);
    return is_set;
}

/* The program inherits our streams, so nothing is opened on the clock. */
static bool redirect(const struct loop *loop, int target, const struct cli_stream *stream)
{
    if (stream->kind == CLI_STREAM_FILE)
        return open_as(target, stream->path);
    rewind_stream(stream);
    int own = stream->kind == CLI_STREAM_PIPE ? loop->pipe : loop->nothing;
    return dup2(stream->kind == CLI_STREAM_OPEN ? stream->descriptor : own, target) >= 0;
}

static struct cli_run_result run(struct loop *loop, const struct cli_run_request *request)
{
    if (!redirect(loop, STDIN_FILENO, &request->streams.input))
        return (struct cli_run_result){.end = CLI_RUN_NO_INPUT, .code = errno};
    if (!redirect(loop, STDOUT_FILENO, &request->streams.output))
        return (struct cli_run_result){.end = CLI_RUN_NO_OUTPUT, .code = errno};
    struct start start = {.folder = request->folder};
    int error = start_program(loop, request, &start);
    if (error)
        return (struct cli_run_result){.end = CLI_RUN_NOT_STARTED, .code = error};
    struct rusage usage = {0}, own;
    struct cli_run_result result = await_end(
        loop, start.child, request->timeout_ns ? start.ns + request->timeout_ns : NEVER, &usage);
    result.wall_ns = now_ns() - start.ns;

    result.pid = start.child;
    result.folder = start.folder;
    rewind_stream(&request->streams.input);
    getrusage(RUSAGE_SELF, &own);
    result.cpu_ns = cpu_ns_of(&usage);
    result.peak_rss = usage.ru_maxrss > own.ru_maxrss ? (int64_t)usage.ru_maxrss * 1024 : -1;
    result.server_cpu_ns = cpu_ns_of(&own) - loop->own_cpu_ns;
    loop->own_cpu_ns = cpu_ns_of(&own);
    return result;
}

struct constant_pages {
    struct {
        uintptr_t start, end;
    } segments[MOST_SEGMENTS];
    size_t count;
};

static int note_segments(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    struct constant_pages *pages = context;
    for (int i = 0; i < object->dlpi_phnum && pages->count < MOST_SEGMENTS; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type != PT_LOAD || segment->p_flags & PF_W)
            continue;
        uintptr_t start = object->dlpi_addr + segment->p_vaddr;
        pages->segments[pages->count].start = start - start % (uintptr_t)getpagesize();
        pages->segments[pages->count++].end = start + segment->p_filesz;
    }
    return 0;
}

/* The kernel maps up to 64 KiB around each page of code that is touched. This gives back what only
 * the fork and the set-up touched, and takes it out of our peak. */
static void shrink(void)
{
    struct constant_pages pages = {0};
    dl_iterate_phdr(note_segments, &pages);
    int peak = open("/proc/self/clear_refs", O_WRONLY | O_CLOEXEC);
    for (size_t i = 0; i < pages.count; i++)
        madvise((void *)pages.segments[i].start, pages.segments[i].end - pages.segments[i].start,
                MADV_DONTNEED);
    (void)!write(peak, &(char){'5'}, 1);
    close(peak);
}

/* In a group of its own it outlives a kill of the launcher's, and can then end the program. */
_Noreturn void cli_fork_server_serve(const struct cli_fork_server *server, const sigset_t *stopping)
{
    struct loop loop = {.awaited = *stopping,
                        .inherited_mask = server->inherited_mask,
                        .pipe = server->output,
                        .nothing = server->nothing,
                        .folders = server->folders};
    sigaddset(&loop.awaited, SIGCHLD);
    sigaddset(&loop.awaited, SIGTERM);
    sigprocmask(SIG_BLOCK, &loop.awaited, NULL);
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (dup2(server->errors, STDERR_FILENO) < 0)
        _exit(CLI_ERROR);
    shrink();

    struct cli_run_request request;
    while (recv(server->channel, &request, sizeof request, 0) == sizeof request) {
        struct cli_run_result result = run(&loop, &request);
        send(server->channel, &result, sizeof result, MSG_NOSIGNAL);
    }
    cli_scratch_remove(server->scratch);
    _exit(CLI_OK);
}
