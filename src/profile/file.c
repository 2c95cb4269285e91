#include "profile/file.h"

#include "os/counter.h"
#include "os/os.h"

#include <lapwing/base.h>

#include <math.h>
#include <string.h>

enum {
    ANCHOR_ATTEMPTS = 100
};

/* The start-up calibration is good to this. A longer baseline that strays further is wrong. */
#define RATE_TOLERANCE 0.002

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
    file->rate_disagrees = !(fabs(whole_run / calibrated - 1) <= RATE_TOLERANCE);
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
    if (file->size >= sizeof magic)
        magic = LW_ACQUIRE(*(const lw_word *)(const void *)header->magic);
    if (magic == 0)
        return refuse(problem,
                      "is empty: its process was only starting, or found no room on the disk",
                      LAPWING_ERROR_FORMAT);
    if (memcmp(&magic, LW_MAGIC, sizeof magic) != 0)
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

const void *lw_file_visit(struct lw_file *file, lw_ref ref, size_t bytes)
{
    const void *place = lw_file_peek(file, ref, bytes);
    if (!place)
        return NULL;
    file->spent += bytes;
    if (file->spent <= file->size)
        return place;
    file->missed = true;
    return NULL;
}

static double ns_since_start(const struct lw_file *file, uint64_t ticks)
{
    return difference((int64_t)ticks, (int64_t)file->header->started.ticks) * file->ns_per_tick;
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
    double drift = RATE_TOLERANCE * difference(wall_ns, file->latest.wall_ns);
    return fabs(by_counter - by_wall) <= drift ? by_counter : by_wall; /* Hosts may share a name. */
}
