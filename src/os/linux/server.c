/* Starting a server, and the life of one that is a process. */
#include "os/server.h"

#include "os/linux/procfs.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* ThreadSanitizer takes every call of `clone` for a fork, and leaves glibc's other name alone. */
#ifdef __GLIBC__
extern int plain_clone(int (*run)(void *), void *stack, int flags, void *argument,
                       ...) __asm__("__clone");
#else
#define plain_clone clone
#endif

enum {
    GO_BETWEEN_STACK_BYTES = 128 << 10
};

/* Of the C libraries, only glibc tells a library that is not loaded from one that is not there. */
bool lw_os_library_may_exist(const char *name)
{
    bool is_loaded = dlopen(name, RTLD_LAZY | RTLD_LOCAL | RTLD_NOLOAD) != NULL;
    bool has_failed = !is_loaded && dlerror() != NULL;
#ifdef __GLIBC__
    return !has_failed;
#else
    return (void)has_failed, true;
#endif
}

/* Never as a standard stream, which a daemon may have closed and mean to open again. */
static bool take_end(struct lw_os_pipe_end *end, int file, int flags)
{
    int copy = fcntl(file, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(file);
    struct stat status;
    if (copy < 0 || fstat(copy, &status) != 0)
        return false;
    *end = (struct lw_os_pipe_end){copy, status.st_dev, status.st_ino};
    return fcntl(copy, F_SETFL, flags) == 0;
}

static bool open_pipe(struct lw_os_pipe_end *in, int in_flags, struct lw_os_pipe_end *out,
                      int out_flags)
{
    int files[2];
    if (pipe2(files, O_CLOEXEC) != 0)
        return false;
    bool has_in = take_end(in, files[0], in_flags);
    return take_end(out, files[1], out_flags) && has_in;
}

/* Gives the folder of the file that this code was loaded from. */
static bool visit_mapping(char *line, void *folder)
{
    char *end;
    uintptr_t here = (uintptr_t)visit_mapping;
    uintptr_t first = strtoul(line, &end, 16);
    if (*end != '-' || here < first || here >= strtoul(end + 1, NULL, 16))
        return true;
    const char *path = strchr(line, '/');
    if (path)
        snprintf(folder, LW_PATH_BYTES, "%.*s", (int)(strrchr(path, '/') - path), path);
    return false;
}

/* From bin/ or lib/, and from lib/ARCH/ or libexec/lapwing/. Those may lead to a folder such as
 * /tmp, so a stranger's file is not taken. */
static bool find_program(char path[static LW_PATH_BYTES], const char *name)
{
    static const char *const prefixes[] = {"..", "../.."};
    char folder[LW_PATH_BYTES] = "";
    struct stat home, file;
    lw_procfs_lines("/proc/thread-self/maps", visit_mapping, folder);
    if (stat(folder, &home) != 0)
        return false;
    for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++)
        if (snprintf(path, LW_PATH_BYTES, "%s/%s/libexec/lapwing/%s", folder, prefixes[i], name) <
                LW_PATH_BYTES &&
            lstat(path, &file) == 0 && S_ISREG(file.st_mode) &&
            (file.st_uid == 0 || file.st_uid == geteuid() || file.st_uid == home.st_uid))
            return true;
    return false;
}

struct launch {
    char path[LW_PATH_BYTES];
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    pid_t pid;
};

static int spawn(void *argument)
{
    struct launch *launch = argument;
    return posix_spawn(&launch->pid, launch->path, &launch->files, &launch->attributes,
                       (char *[]){launch->path, NULL}, environ);
}

/* A go-between starts it and exits. That one shares our memory, so nothing is copied, and has no
 * exit signal, so no handler and no plain wait of the host's sees it. */
static bool spawn_orphan(struct launch *launch)
{
    int adopts = 0;
    prctl(PR_GET_CHILD_SUBREAPER, &adopts);
    char *stack = adopts || getpid() == 1 ? NULL : malloc(GO_BETWEEN_STACK_BYTES);
    if (!stack)
        return false;
    int status = -1;
    pid_t go_between =
        plain_clone(spawn, stack + GO_BETWEEN_STACK_BYTES, CLONE_VM | CLONE_VFORK, launch);
    if (go_between > 0)
        waitpid(go_between, &status, (int)__WALL);
    free(stack);
    return status == 0;
}

static bool start_process(struct lw_os_link *link, const char *program, bool as_child)
{
    struct launch launch;
    if (getauxval(AT_SECURE) || !find_program(launch.path, program))
        return false;
    posix_spawnattr_init(&launch.attributes);
    posix_spawn_file_actions_init(&launch.files);
    bool started =
        !posix_spawnattr_setflags(&launch.attributes, POSIX_SPAWN_SETSID) &&
        !posix_spawn_file_actions_adddup2(&launch.files, link->far_in.file, STDIN_FILENO) &&
        !posix_spawn_file_actions_adddup2(&launch.files, link->far_out.file, STDOUT_FILENO) &&
        (as_child ? spawn(&launch) == 0 : spawn_orphan(&launch));
    posix_spawn_file_actions_destroy(&launch.files);
    posix_spawnattr_destroy(&launch.attributes);
    if (!started)
        return false;
    close(link->far_out.file);
    link->far_out.file = 0;
    link->child = as_child ? launch.pid : 0;
    return true;
}

struct service {
    lw_os_serve *serve;
    struct lw_os_link link;
};

static void *run_service(void *argument)
{
    struct service service = *(struct service *)argument;
    free(argument);
    pthread_setname_np(pthread_self(), "lapwing");
    service.serve(&service.link);
    return NULL;
}

static int start_thread(const struct lw_os_link *link, lw_os_serve *serve)
{
    struct service *service = malloc(sizeof *service);
    if (!service)
        return ENOMEM;
    *service = (struct service){serve, {.in = link->far_in, .out = link->far_out}};
    pthread_t thread;
    int error = pthread_create(&thread, NULL, run_service, service);
    if (error)
        free(service);
    else
        pthread_detach(thread);
    return error;
}

int lw_os_server_start(struct lw_os_link *link, const char *program, bool as_child,
                       lw_os_serve *serve)
{
    *link = (struct lw_os_link){0};
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = 0;
    if (!open_pipe(&link->far_in, 0, &link->out, O_NONBLOCK) ||
        !open_pipe(&link->in, O_NONBLOCK, &link->far_out, 0))
        error = errno;
    else if (!start_process(link, program, as_child))
        error = start_thread(link, serve);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (error)
        lw_os_link_close(link, 0);
    return error;
}

static bool close_inherited(int64_t file, void *listing)
{
    if (file >= STDERR_FILENO && file != *(int *)listing)
        close((int)file);
    return true;
}

/* Whoever reads a pipe of the host's must see its end, and what a driver prints must go nowhere. */
static bool take_link(struct lw_os_link *link)
{
    int listing = open("/proc/self/fd", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    lw_procfs_numbers_in(listing, close_inherited, &listing);
    close(listing);
    if (!take_end(&link->in, STDIN_FILENO, 0) || !take_end(&link->out, STDOUT_FILENO, 0))
        return false;
    for (int file = 0; file <= STDERR_FILENO; file++)
        open("/dev/null", O_RDWR);
    return true;
}

static void *exit_with_user(void *requests)
{
    while (poll(&(struct pollfd){*(int *)requests, 0, 0}, 1, -1) < 1) {
    }
    _exit(0);
}

void lw_os_server_main(lw_os_serve *serve)
{
    static struct lw_os_link link;
    struct stat requests;
    if (fstat(STDIN_FILENO, &requests) != 0 || !S_ISFIFO(requests.st_mode))
        return;
    /* A crash must leave no core. Unlike 0, a limit of 1 also stops one that goes to a pipe. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){1, 1});
    pthread_t watcher;
    if (take_link(&link) && pthread_create(&watcher, NULL, exit_with_user, &link.in.file) == 0)
        serve(&link);
    _exit(0); /* A driver's destructors may hang too. */
}
