#include "base/hash.h"
#include "os/linux/procfs.h"
#include "os/os.h"
#include "text/secrets.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

enum {
    STAT_FLAGS = 9,
    FORKED_WITHOUT_EXEC = 0x40, /* The kernel's PF_FORKNOEXEC. */
    STAT_START_TIME = 22,
    KERNEL_THREAD_NAME_BYTES = 16
};

const char *lw_os_setting(const char *name)
{
    const char *value = secure_getenv(name);
    return value && *value ? value : NULL;
}

void lw_os_wipe_in_children(void *pages, size_t bytes)
{
    madvise(pages, bytes, MADV_WIPEONFORK);
}

int64_t lw_os_pid(void)
{
    return getpid();
}

int64_t lw_os_parent_pid(void)
{
    return getppid();
}

int64_t lw_os_thread_id(void)
{
    return syscall(SYS_gettid);
}

uint64_t lw_os_process_key(int64_t pid)
{
    char text[1024];
    size_t length = lw_procfs_read("/proc/sys/kernel/random/boot_id", text, sizeof text);
    uint64_t boot = lw_hash_bytes(text, length, 0);

    struct stat pid_namespace = {0};
    stat("/proc/self/ns/pid", &pid_namespace);

    char path[48] = "/proc/self/stat";
    if (pid)
        snprintf(path, sizeof path, "/proc/%" PRId64 "/stat", pid);
    lw_procfs_read(path, text, sizeof text);
    const int64_t parts[] = {pid ? pid : getpid(), (int64_t)pid_namespace.st_ino,
                             lw_procfs_stat_field(text, STAT_START_TIME)};
    return lw_hash_bytes(parts, sizeof parts, boot);
}

/* The kernel draws these at each exec. The C library makes a secret of each half, and the two
 * together give away neither. */
uint64_t lw_os_family_key(void)
{
    uint64_t halves[2] = {0};
    const void *drawn = (const void *)getauxval(AT_RANDOM);
    if (drawn)
        memcpy(halves, drawn, sizeof halves);
    return drawn ? lw_hash_mix(halves[0] ^ halves[1]) : 0;
}

bool lw_os_is_forked(void)
{
    char text[1024];
    lw_procfs_read("/proc/self/stat", text, sizeof text);
    int64_t flags = lw_procfs_stat_field(text, STAT_FLAGS);
    return flags > 0 && flags & FORKED_WITHOUT_EXEC;
}

/* The first namespace has a fixed inode. A kernel without pid namespaces has no such file. */
bool lw_os_has_host_pids(void)
{
    const ino_t first_namespace = 0xEFFFFFFCU;
    struct stat status;
    if (stat("/proc/self/ns/pid", &status) == 0)
        return status.st_ino == first_namespace;
    return stat("/proc/self/ns", &status) == 0;
}

static void copy_text(char *text, size_t size, const char *from)
{
    size_t length = strnlen(from, size - 1);
    memcpy(text, from, length);
    memset(text + length, 0, size - length);
}

void lw_os_host_name(char *text, size_t size)
{
    struct utsname system;
    copy_text(text, size, uname(&system) == 0 ? system.nodename : "");
}

void lw_os_thread_name(char *text, size_t size)
{
    char name[KERNEL_THREAD_NAME_BYTES + 1] = "";
    prctl(PR_GET_NAME, name);
    copy_text(text, size, name);
}

void lw_os_command_line(char *text, size_t size)
{
    lw_hide_secrets(text, lw_procfs_read("/proc/thread-self/cmdline", text, size));
}
