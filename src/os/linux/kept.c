#include "os/linux/kept.h"

#include "os/each_tick.h"
#include "os/linux/procfs.h"
#include "os/os.h"
#include "os/thread_local.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* They change nothing for these files. The host may open the very same file under a number that was
 * ours, and they tell its descriptor from ours. */
#define OWNER_FLAGS (O_APPEND | O_NONBLOCK)

enum {
    REMEMBERED_THREADS = 512,
    LINKS_OF_EMPTY_FOLDER = 2,
    TICKS_PER_COUNT = 16
};

struct identity {
    uint64_t device, inode, links;
};

static struct kept {
    const char *path;
    bool in_use; /* A second thread does not wait for it, but opens the file for itself. */
    int file;    /* 0 for none. */
    struct identity identity;
} files[LW_KEPT_FILES] = {[LW_KEPT_STAT] = {.path = "/proc/stat"},
                          [LW_KEPT_STATM] = {.path = "/proc/self/statm"},
                          [LW_KEPT_STATUS] = {.path = "/proc/self/status"},
                          [LW_KEPT_TASKS] = {.path = "/proc/self/task"}};

/* As last listed. They belong to whoever is using LW_KEPT_TASKS. */
static struct {
    size_t count;
    int ids[REMEMBERED_THREADS];
} threads;

/* Only a ticker's thread has these. */
static LW_THREAD_LOCAL struct {
    int id;
    unsigned ticks;
    int64_t others_ns; /* The other threads' CPU time, just before it last counted them. */
} ticker;

/* glibc's fstat asks by an empty path, which takes the kernel longer. But a host's seccomp filter
 * may allow only that way. */
LW_EACH_TICK static bool identify(int file, struct identity *identity)
{
    struct stat status;
#if defined(__x86_64__) || defined(__aarch64__)
    bool failed = syscall(SYS_fstat, file, &status) != 0 && fstat(file, &status) != 0;
#else
    bool failed = fstat(file, &status) != 0;
#endif
    if (!failed)
        *identity = (struct identity){status.st_dev, status.st_ino, status.st_nlink};
    return !failed;
}

/* Enough for fstat and pread, which disturb nobody. It also brings the links up to date. */
LW_EACH_TICK static bool is_same_file(struct kept *kept)
{
    struct identity now;
    if (kept->file <= 0 || !identify(kept->file, &now) || now.device != kept->identity.device ||
        now.inode != kept->identity.inode)
        return false;
    kept->identity.links = now.links;
    return true;
}

static bool has_owner_flags(int file)
{
    int flags = fcntl(file, F_GETFL);
    return flags >= 0 && (flags & (OWNER_FLAGS | O_ACCMODE)) == (OWNER_FLAGS | O_RDONLY);
}

/* Never as a standard stream, which a daemon may have closed and mean to open again. Another thread
 * may take the number over before its status is read. */
__attribute__((cold)) static void reopen(struct kept *kept)
{
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    int file = lw_procfs_open(kept->path, O_RDONLY | OWNER_FLAGS);
    if (file >= 0 && file <= STDERR_FILENO) {
        int higher = fcntl(file, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
        close(file);
        file = higher;
    }
    bool is_known = file > 0 && identify(file, &kept->identity);
    bool is_ours = file > 0 && has_owner_flags(file);
    if (is_ours && !is_known)
        close(file);
    kept->file = is_ours && is_known ? file : 0;
    pthread_setcancelstate(cancel_state, &cancel_state);
}

__attribute__((cold)) static size_t read_apart(const char *path, char *text, size_t size)
{
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    size_t length = lw_procfs_read(path, text, size);
    pthread_setcancelstate(cancel_state, &cancel_state);
    return length;
}

/* Unlike pread, the bare system call is no cancellation point. */
LW_EACH_TICK size_t lw_kept_read(enum lw_kept which, char *text, size_t size)
{
    struct kept *kept = &files[which];
    if (__atomic_exchange_n(&kept->in_use, true, __ATOMIC_ACQUIRE))
        return read_apart(kept->path, text, size);
    if (!is_same_file(kept))
        reopen(kept);
    long got = kept->file ? syscall(SYS_pread64, kept->file, text, size - 1, 0L) : 0;
    __atomic_store_n(&kept->in_use, false, __ATOMIC_RELEASE);
    size_t length = got > 0 ? (size_t)got : 0;
    text[length] = '\0';
    return length;
}

struct listing {
    int64_t (*cpu_ns_of)(int64_t thread);
    bool remembers;
};

static bool visit_listed(int64_t thread, void *context)
{
    const struct listing *listing = context;
    listing->cpu_ns_of(thread);
    if (listing->remembers && threads.count++ < REMEMBERED_THREADS)
        threads.ids[threads.count - 1] = (int)thread;
    return true;
}

/* The sum, or -1 if one of them has gone. */
static int64_t visit_remembered(int64_t (*cpu_ns_of)(int64_t thread))
{
    int64_t sum = threads.count && threads.count <= REMEMBERED_THREADS ? 0 : -1;
    for (size_t i = 0; sum >= 0 && i < threads.count; i++) {
        int64_t used = threads.ids[i] == ticker.id ? 0 : cpu_ns_of(threads.ids[i]);
        sum = used < 0 ? -1 : sum + used;
    }
    return sum;
}

/* The folder has a link for each thread. */
static bool has_as_many_threads(struct kept *kept)
{
    if (!is_same_file(kept))
        reopen(kept);
    return kept->file && kept->identity.links == LINKS_OF_EMPTY_FOLDER + threads.count;
}

__attribute__((cold)) static void list_threads(struct listing listing)
{
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    if (listing.remembers)
        threads.count = 0;
    lw_procfs_numbers(files[LW_KEPT_TASKS].path, visit_listed, &listing);
    pthread_setcancelstate(cancel_state, &cancel_state);
}

/* If none has gone and there are as many as before, they are the same threads. A ticker starts no
 * thread, so it need not count them again until another has run. It still does now and then,
 * since a run can be charged as stolen time. */
LW_EACH_TICK void lw_kept_threads(int64_t (*cpu_ns_of)(int64_t thread))
{
    struct kept *kept = &files[LW_KEPT_TASKS];
    if (__atomic_exchange_n(&kept->in_use, true, __ATOMIC_ACQUIRE)) {
        list_threads((struct listing){cpu_ns_of, false});
        return;
    }
    int64_t others_ns = visit_remembered(cpu_ns_of);
    bool none_ran = ticker.id && others_ns > 0 && others_ns == ticker.others_ns &&
                    ++ticker.ticks % TICKS_PER_COUNT;
    bool are_the_same = none_ran || (has_as_many_threads(kept) && others_ns >= 0);
    ticker.others_ns = are_the_same ? others_ns : -1;
    if (!are_the_same)
        list_threads((struct listing){cpu_ns_of, true});
    __atomic_store_n(&kept->in_use, false, __ATOMIC_RELEASE);
}

void lw_kept_note_ticker(void)
{
    ticker.id = (int)lw_os_thread_id();
}

void lw_os_close_kept_files(void)
{
    for (struct kept *kept = files; kept < files + LW_KEPT_FILES; kept++) {
        if (is_same_file(kept) && has_owner_flags(kept->file))
            close(kept->file);
        kept->file = 0;
        kept->in_use = false;
    }
    threads.count = 0;
}
