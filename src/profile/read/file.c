#include "profile/read/file.h"

#include "os/counter.h"
#include "os/os.h"

#include <lapwing/base.h>

#include <math.h>
#include <string.h>

enum {
    ANCHOR_ATTEMPTS = 100,
    /* A sparse copy of a sound file has holes where its records had room to spare. */
    HOLES_ALWAYS_READ = 64 << 20,
    HOLES_READ_PER_BYTE = 16
};

static double difference(int64_t later, int64_t earlier)
{
    return (double)(int64_t)((uint64_t)later - (uint64_t)earlier);
}

static double rate_between(struct lw_anchor from, struct lw_anchor to)
{
    return difference(to.monotonic_ns, from.monotonic_ns) /
           difference((int64_t)to.ticks, (int64_t)from.ticks);
}

static struct lw_anchor latest_anchor(const struct lw_header *header)
{
    struct lw_anchor anchor;
    for (int attempt = 0; attempt < ANCHOR_ATTEMPTS; attempt++) {
        uint64_t sequence = LW_ACQUIRE(header->anchor_sequence);
        lw_copy_words(&anchor, &header->latest[sequence & 1], sizeof anchor);
        if (LW_ACQUIRE(header->anchor_sequence) == sequence)
            break;
    }
    return anchor;
}

static bool settle_rate(struct lw_file *file)
{
    const struct lw_header *header = file->header;
    file->latest = latest_anchor(header);
    file->ns_per_tick = 1;
    if (header->clock == LW_CLOCK_MONOTONIC)
        return true;
    double calibrated = rate_between(header->started, header->calibrated);
    double whole_run = rate_between(header->started, file->latest);
    file->rate_disagrees = !(fabs(whole_run / calibrated - 1) <= LW_CLOCK_RATE_TOLERANCE);
    file->ns_per_tick = file->rate_disagrees || file->steady ? calibrated : whole_run;
    return file->ns_per_tick > 1e-3 && file->ns_per_tick < 1e6;
}

static int refuse(const char **problem, const char *phrase, int error)
{
    *problem = phrase;
    return error;
}

int lw_file_open(struct lw_file *file, const char **problem)
{
    const struct lw_header *header = file->header;
    uint64_t magic = 0;
    size_t magic_bytes = file->size < sizeof magic ? file->size : sizeof magic;
    if (magic_bytes == sizeof magic)
        magic = LW_ACQUIRE(*(const lw_word *)(const void *)header->magic);
    else if (magic_bytes)
        memcpy(&magic, header, magic_bytes);
    if (magic == 0)
        return refuse(
            problem,
            "is empty: its process was only starting, or met a full disk or a file size limit",
            LAPWING_ERROR_FORMAT);
    if (memcmp(&magic, LW_MAGIC, magic_bytes) != 0)
        return refuse(problem, "is not a Lapwing recording", LAPWING_ERROR_FORMAT);
    if (file->size < sizeof *header)
        return refuse(problem, "is cut short, inside its header", LAPWING_ERROR_FORMAT);
    if (header->version > LW_FORMAT_VERSION ||
        (header->required_features & ~LW_KNOWN_REQUIRED_FEATURES))
        return refuse(problem, "was made by a newer Lapwing: upgrade to read it",
                      LAPWING_ERROR_VERSION);
    if (header->version == 0 || header->header_bytes < sizeof *header ||
        header->clock > LW_CLOCK_CNTVCT || header->role > LW_ROLE_LAUNCHER || !settle_rate(file))
        return refuse(problem, "has a damaged header", LAPWING_ERROR_FORMAT);
    file->missed = !file->live && file->size < header->size;
    file->shared = lw_file_peek(file, header->shared_file, sizeof *file->shared);
    return 0;
}

const void *lw_file_peek(struct lw_file *file, lw_ref ref, size_t bytes)
{
    if (!ref)
        return NULL;
    if (file->own)
        file->size = LW_ACQUIRE(file->header->size);
    size_t offset = (size_t)ref * LW_REF_UNIT;
    if (offset >= sizeof *file->header && offset <= file->size && bytes <= file->size - offset)
        return (const char *)file->header + offset;
    file->missed = true;
    return NULL;
}

static lw_ref next_in_list(struct lw_file *file, lw_ref ref)
{
    const lw_ref *next = lw_file_peek(file, ref, sizeof *next);
    return next ? LW_ACQUIRE(*next) : 0;
}

/* Brent's method: a mark that moves up at each power of two is met again only in a cycle. */
size_t lw_file_list_length(struct lw_file *file, lw_ref first)
{
    size_t length = 0, marked_at = 0;
    lw_ref ref = first;
    for (lw_ref mark = 0; ref && ref != mark; ref = next_in_list(file, ref), length++) {
        if (++file->links > (file->size - file->holes) / sizeof ref) { /* Lists share a tail. */
            file->missed = true;
            return 0;
        }
        if ((length & (length - 1)) == 0) {
            mark = ref;
            marked_at = length;
        }
    }
    if (!ref)
        return length;
    file->missed = true;
    lw_ref ahead = first;
    size_t distinct = 0;
    for (; distinct < length - marked_at; distinct++)
        ahead = next_in_list(file, ahead);
    for (ref = first; ref != ahead && distinct < length; distinct++) {
        ref = next_in_list(file, ref);
        ahead = next_in_list(file, ahead);
    }
    return distinct;
}

/* Holes cost nothing to make, so they could otherwise pass for any amount of data. */
static bool is_overspent(const struct lw_file *file)
{
    uint64_t stored = file->size - file->holes;
    return file->spent > file->size ||
           file->spent > stored + HOLES_ALWAYS_READ + HOLES_READ_PER_BYTE * stored;
}

const void *lw_file_visit(struct lw_file *file, lw_ref ref, size_t bytes)
{
    const void *place = lw_file_peek(file, ref, bytes);
    if (!place)
        return NULL;
    file->spent += bytes;
    if (!is_overspent(file))
        return place;
    file->spent -= bytes; /* One wild count should not cost the rest of the file. */
    file->missed = true;
    return NULL;
}

static double ns_since_start(const struct lw_file *file, uint64_t ticks)
{
    return difference((int64_t)ticks, (int64_t)file->header->started.ticks) * file->ns_per_tick;
}

void lw_copy_current(void *to, const uint64_t *sequence, const void *versions, size_t bytes)
{
    enum {
        ATTEMPTS = 100
    };
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        uint64_t seen = LW_ACQUIRE(*sequence);
        lw_copy_words(to, (const char *)versions + (seen & 1) * bytes, bytes);
        if (LW_ACQUIRE(*sequence) == seen)
            break;
    }
}

double lw_file_wall_ns(const struct lw_file *file, uint64_t ticks)
{
    return (double)file->header->started.wall_ns + ns_since_start(file, ticks);
}

double lw_file_ns_until(const struct lw_file *file, uint64_t ticks, int64_t wall_ns)
{
    return difference(wall_ns, file->latest.wall_ns) +
           difference((int64_t)file->latest.ticks, (int64_t)ticks) * file->ns_per_tick;
}

/* By the wall clock, the rate's error since the latest anchor would show as time in every open
 * call: up to seconds in a day. The writer's own host can read the same counter instead. */
double lw_file_ns_until_now(const struct lw_file *file, uint64_t ticks)
{
    const struct lw_header *header = file->header;
    int64_t wall_ns = lw_os_wall_ns();
    double by_wall = lw_file_ns_until(file, ticks, wall_ns);
    char host[sizeof header->host];
    lw_os_host_name(host, sizeof host);
    if (header->clock == LW_CLOCK_MONOTONIC || strncmp(host, header->host, sizeof host) != 0)
        return by_wall;
    double by_counter = difference((int64_t)lw_os_counter(), (int64_t)ticks) * file->ns_per_tick;
    double drift = LW_CLOCK_RATE_TOLERANCE * difference(wall_ns, file->latest.wall_ns);
    return fabs(by_counter - by_wall) <= drift ? by_counter : by_wall; /* Hosts may share a name. */
}
