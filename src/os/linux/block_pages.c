/* A block never moves. Reserving its addresses would make the host's mlockall fail, which counts
 * them all, so it goes where nothing else will and grows in place. */
#include "os/linux/block_pages.h"

#include <errno.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>

#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_READ 22
#define MADV_POPULATE_WRITE 23
#endif

enum {
    SMALLEST_RESERVATION = 1 << 20,
    ADDRESS_SHARE_DIVISOR = 8,
    LOCK_SHARE_DIVISOR = 16,
    SMALLEST_PAGE = 4096,
    QUIET_PLACES = 8,
    PLACE_ALIGNMENT = 2 << 20 /* A large folio that straddles page tables is slow to map. */
};

#define PLACE_BYTES (16ULL << 30) /* More than the largest block. */

static uint64_t most_address_space(void)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_AS, &limit) == 0 ? limit.rlim_cur / ADDRESS_SHARE_DIVISOR : UINT64_MAX;
}

static uint64_t most_locked(void)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_MEMLOCK, &limit) == 0 ? limit.rlim_cur / LOCK_SHARE_DIVISOR
                                                  : UINT64_MAX;
}

/* The kernel hands out addresses from near the stack, and the heap grows from far below. Halfway is
 * quiet, and every copy of this library in a process works out the same places there. */
static bool map_at_quiet_place(struct lw_os_mapping *mapping, int flags, int file)
{
    uint64_t place = getauxval(AT_RANDOM) / 2 / PLACE_ALIGNMENT * PLACE_ALIGNMENT;
    for (int i = 0; i < QUIET_PLACES && place > 2 * PLACE_BYTES; i++, place -= PLACE_BYTES) {
        void *wanted = (void *)(uintptr_t)place;
        void *base = mmap(wanted, LW_OS_LARGEST_PAGE, PROT_READ | PROT_WRITE, flags, file, 0);
        if (base == wanted) {
            mapping->base = base;
            mapping->mapped = LW_OS_LARGEST_PAGE;
            return true;
        }
        if (base != MAP_FAILED)
            munmap(base, LW_OS_LARGEST_PAGE);
    }
    return false;
}

/* For where no place is granted, as under ThreadSanitizer. Takes less when addresses are short. */
static int reserve(struct lw_os_mapping *mapping, int flags, int file)
{
    for (;; mapping->limit /= 2) {
        void *base = mmap(NULL, mapping->limit, PROT_NONE, flags, file, 0);
        if (base != MAP_FAILED) {
            mapping->base = base;
            mapping->mapped = mapping->limit;
            mapping->is_reserved = true;
            return 0;
        }
        if ((errno != ENOMEM && errno != EAGAIN) || mapping->limit <= SMALLEST_RESERVATION)
            return errno;
    }
}

int lw_block_place(struct lw_os_mapping *mapping, int file, size_t limit)
{
    int flags = file < 0 ? MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE : MAP_SHARED;
    uint64_t share = most_address_space();
    mapping->limit = share < limit ? share : limit;
    int error = map_at_quiet_place(mapping, flags, file) ? 0 : reserve(mapping, flags, file);
    if (!error) /* A huge page would make more resident than we account for. */
        madvise(mapping->base, mapping->mapped, MADV_NOHUGEPAGE);
    return error;
}

/* The last page is never used, and is the one that is stretched: qemu takes a range away from other
 * threads while it is being remapped. */
static bool stretch(struct lw_os_mapping *mapping, size_t size)
{
    size_t spare = LW_OS_LARGEST_PAGE, usable = mapping->mapped - spare;
    if (mremap(mapping->base + usable, spare, size - usable + spare, 0) == MAP_FAILED)
        return false;
    mapping->mapped = size + spare;
    return true;
}

/* After the host's mlockall the block would use up its allowance, so only a small one stays locked.
 */
static int map_up_to(struct lw_os_mapping *mapping, size_t size)
{
    if (mapping->is_reserved)
        return mprotect(mapping->base, size, PROT_READ | PROT_WRITE) == 0 ? 0 : errno;
    if (size < mapping->mapped || (size <= most_locked() && stretch(mapping, size)))
        return 0;
    munlock(mapping->base, mapping->mapped);
    return stretch(mapping, size) ? 0 : errno;
}

static int make_resident(char *pages, size_t bytes, bool are_new)
{
    if (madvise(pages, bytes, are_new ? MADV_POPULATE_WRITE : MADV_POPULATE_READ) == 0)
        return 0;
    if (errno == EFAULT || errno == ENOMEM) /* Touching them would raise a signal. */
        return errno == EFAULT ? ENOSPC : ENOMEM;
    for (volatile char *at = pages; at < pages + bytes;
         at += SMALLEST_PAGE) /* Before Linux 5.14. */
        *at = *at;
    return 0;
}

int lw_block_extend(struct lw_os_mapping *mapping, size_t size, bool are_new)
{
    int error = map_up_to(mapping, size);
    if (!error)
        error = make_resident(mapping->base + mapping->size, size - mapping->size, are_new);
    if (!error)
        mapping->size = size;
    return error;
}

void *lw_os_pages_allocate(size_t bytes)
{
    void *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

void lw_os_pages_free(void *pages, size_t bytes)
{
    munmap(pages, bytes);
}
