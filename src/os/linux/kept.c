#include "os/linux/kept.h"

#include "os/linux/procfs.h"
#include "os/os.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

/* They change nothing for these files. The host may open the very same file under a number that was
 * ours, and they tell its descriptor from ours. */
#define OWNER_FLAGS (O_APPEND | O_NONBLOCK)

enum {
    REMEMBERED_THREADS = 512,
    LINKS_OF_EMPTY_FOLDER = 2
};

static struct kept {
    const char *path;
    bool in_use; /* A second thread does not wait for it, but opens the file for itself. */
    int file;    /* 0 for none. */
    struct stat status;
} files[LW_KEPT_FILES] = {[LW_KEPT_STAT] = {.path = "/proc/stat"},
                          [LW_KEPT_STATM] = {.path = "/proc/self/statm"},
                          [LW_KEPT_TASKS] = {.path = "/proc/self/task"}};

/* As last listed. They belong to whoever has borrowed LW_KEPT_TASKS. */
static struct {
    size_t count;
    int ids[REMEMBERED_THREADS];
} threads;

/* Enough for fstat and pread, which disturb nobody. It also brings the status up to date. */
static bool is_same_file(struct kept *kept)
{
    struct stat status;
    if (kept->file <= 0 || fstat(kept->file, &status) != 0 ||
        status.st_dev != kept->status.st_dev || status.st_ino != kept->status.st_ino)
        return false;
    kept->status = status;
    return true;
}

static bool has_owner_flags(int file)
{
    int flags = fcntl(file, F_GETFL);
    return flags >= 0 && (flags & (OWNER_FLAGS | O_ACCMODE)) == (OWNER_FLAGS | O_RDONLY);
}

/* Never as a standard stream, which a daemon may have closed and mean to open again. Another thread
 * may take the number over before its status is read. */
static void reopen(struct kept *kept)
{
    int file = lw_procfs_open(kept->path, O_RDONLY | OWNER_FLAGS);
    if (file >= 0 && file <= STDERR_FILENO) {
        int higher = fcntl(file, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
        close(file);
        file = higher;
    }
    kept->file = file > 0 && fstat(file, &kept->status) == 0 && has_owner_flags(file) ? file : 0;
}

struct loan {
    struct kept *kept; /* Null if the descriptor is the borrower's own. */
    int file, cancel_state;
};

static struct loan borrow(enum lw_kept which)
{
    struct loan loan = {.kept = &files[which]};
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &loan.cancel_state);
    if (__atomic_exchange_n(&loan.kept->in_use, true, __ATOMIC_ACQUIRE))
        return (struct loan){NULL, lw_procfs_open(loan.kept->path, O_RDONLY), loan.cancel_state};
    if (!is_same_file(loan.kept))
        reopen(loan.kept);
    loan.file = loan.kept->file ? loan.kept->file : -1;
    return loan;
}

static void give_back(struct loan loan)
{
    if (loan.kept)
        __atomic_store_n(&loan.kept->in_use, false, __ATOMIC_RELEASE);
    else if (loan.file >= 0)
        close(loan.file);
    pthread_setcancelstate(loan.cancel_state, &loan.cancel_state);
}

size_t lw_kept_read(enum lw_kept which, char *text, size_t size)
{
    struct loan loan = borrow(which);
    ssize_t got = pread(loan.file, text, size - 1, 0);
    give_back(loan);
    size_t length = got > 0 ? (size_t)got : 0;
    text[length] = '\0';
    return length;
}

struct listing {
    bool (*visit)(int64_t thread);
    bool remembers;
};

static bool visit_listed(int64_t thread, void *context)
{
    const struct listing *listing = context;
    listing->visit(thread);
    if (listing->remembers && threads.count++ < REMEMBERED_THREADS)
        threads.ids[threads.count - 1] = (int)thread;
    return true;
}

/* The folder has a link for each thread. If there are as many as before and none of those has gone,
 * they are the same threads. */
static bool visit_remembered(const struct kept *kept, bool (*visit)(int64_t thread))
{
    if (!kept->file || !threads.count || threads.count > REMEMBERED_THREADS ||
        kept->status.st_nlink != LINKS_OF_EMPTY_FOLDER + threads.count)
        return false;
    for (size_t i = 0; i < threads.count; i++)
        if (!visit(threads.ids[i]))
            return false;
    return true;
}

void lw_kept_threads(bool (*visit)(int64_t thread))
{
    struct loan loan = borrow(LW_KEPT_TASKS);
    if (!loan.kept) {
        lw_procfs_numbers_in(loan.file, visit_listed, &(struct listing){visit, false});
    } else if (!visit_remembered(loan.kept, visit)) {
        threads.count = 0;
        lw_procfs_numbers(loan.kept->path, visit_listed, &(struct listing){visit, true});
    }
    give_back(loan);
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
