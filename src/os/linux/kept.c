#include "os/linux/kept.h"

#include "os/linux/procfs.h"
#include "os/os.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

static struct kept {
    const char *path;
    bool in_use; /* A second thread does not wait for it, but opens the file for itself. */
    int file;    /* 0 for none. */
    dev_t device;
    ino_t inode;
} files[LW_KEPT_FILES] = {[LW_KEPT_STAT] = {.path = "/proc/stat"},
                          [LW_KEPT_STATM] = {.path = "/proc/self/statm"},
                          [LW_KEPT_TASKS] = {.path = "/proc/self/task"}};

static bool is_still_open(const struct kept *kept)
{
    struct stat status;
    return kept->file > 0 && fstat(kept->file, &status) == 0 && status.st_dev == kept->device &&
           status.st_ino == kept->inode;
}

/* Never as a standard stream, which a daemon may have closed and mean to open again. */
static void reopen(struct kept *kept)
{
    int file = lw_procfs_open(kept->path, O_RDONLY);
    if (file >= 0 && file <= STDERR_FILENO) {
        int higher = fcntl(file, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
        close(file);
        file = higher;
    }
    struct stat status = {0};
    if (file > 0)
        fstat(file, &status);
    kept->device = status.st_dev;
    kept->inode = status.st_ino;
    kept->file = file > 0 ? file : 0;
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
    if (!is_still_open(loan.kept))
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

void lw_kept_numbers(enum lw_kept which, bool (*visit)(int64_t number, void *context),
                     void *context)
{
    struct loan loan = borrow(which);
    if (lseek(loan.file, 0, SEEK_SET) == 0)
        lw_procfs_numbers_in(loan.file, visit, context);
    give_back(loan);
}

void lw_os_close_kept_files(void)
{
    for (struct kept *kept = files; kept < files + LW_KEPT_FILES; kept++) {
        if (is_still_open(kept))
            close(kept->file);
        kept->file = 0;
        kept->in_use = false;
    }
}
