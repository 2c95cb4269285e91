#include "record/shared_file.h"

#include "base/hash.h"
#include "os/output_folder.h"
#include "record/clock.h"
#include "record/earlier_threads.h"
#include "record/job.h"
#include "record/notes.h"
#include "record/recorder.h"
#include "record/settings.h"
#include "record/store.h"
#include "record/timeline.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

enum {
    LEVELS = 20,
    TRIES_A_LEVEL = 2,
    SPARE_BYTES = 1 << 20,
    GROWTH_FACTOR = 4
};

static_assert(sizeof(struct lw_header) == LW_OS_HEAD_BYTES, "a takeover is shown the header");

static struct lw_shared_file *shared(void)
{
    return lw_at(lw_header->shared_file);
}

/* An odd epoch means that a process died while nodes were changing hands. A timeline belongs to one
 * process, and half of the limit must be left for the next. */
static bool can_take_over(const void *head, size_t file_bytes)
{
    struct lw_header header;
    memcpy(&header, head, sizeof header);
    return memcmp(header.magic, LW_MAGIC, sizeof header.magic) == 0 && header.shared_file &&
           header.family_key == lw_os_family_key() && header.size == file_bytes &&
           header.clock == lw_clock_source && !(header.epoch & 1) && !header.file_error &&
           !header.timeline.limit && header.size <= lw_settings.memory_limit / 2 &&
           (!header.shared_kib_limit || header.size / 1024 <= header.shared_kib_limit);
}

static void succeed(struct lw_anchor now)
{
    struct lw_header *header = lw_header;
    struct lw_shared_file *file = shared();
    lw_store_advance_epoch();
    lw_clock_adopt(header->started, header->calibrated);
    /* Trees stop growing, but each process adds its own records, and pays for the file's size. */
    if (!header->shared_kib_limit)
        header->shared_kib_limit = (uint32_t)((GROWTH_FACTOR * header->size + SPARE_BYTES) / 1024);
    LW_STORE(header->required_features, header->required_features | LW_FEATURE_SHARED_FILE);
    LW_ADD(file->earlier, 1);
    LW_ADD(file->unmeasured, !header->exited);
    LW_ADD(file->cpu_ns, header->exited ? header->cpu_before_ns + header->cpu_ns : 0);
    if (header->peak_rss > file->peak_rss)
        LW_STORE(file->peak_rss, header->peak_rss);
    file->joined = now;
    lw_copy_words(file->incidents, header->incidents, sizeof file->incidents);
    file->newest_record = lw_notes_resume(file->newest_record);
    LW_STORE(header->exited, 0);
    LW_STORE(header->cpu_ns, 0);
    LW_STORE(header->stretch, 0);
    LW_STORE(header->stretch_peak, 0);
}

void lw_shared_file_fold_earlier(void)
{
    uint64_t anchored = lw_header->latest[lw_header->anchor_sequence & 1].ticks;
    bool is_folded = lw_earlier_threads_fold(shared(), anchored);
    lw_store_lock();
    lw_store_anchor();
    lw_store_unlock();
    if (is_folded) /* Or the epoch stays odd, and nobody takes this file over again. */
        lw_store_advance_epoch();
}

static void begin_sharing(struct lw_anchor now)
{
    struct lw_shared_file *file = lw_store_allocate(sizeof *file);
    file->joined = now;
    file->peak_rss = -1;
    lw_store_move_room_to(&file->room);
    lw_header->shared_file = lw_ref_of(file);
}

/* A file has one rank, and only one version of the library understands its scratch. */
static void name_place(char name[static LW_FILE_NAME_BYTES], struct lw_job job, uint64_t place)
{
    const uint64_t parts[] = {lw_os_family_key(), job.key, (uint64_t)job.rank,
                              lw_hash_text(LW_VERSION), place};
    snprintf(name, LW_FILE_NAME_BYTES, LW_SHARED_FILE_PREFIX "%016" PRIx64 LW_FILE_SUFFIX,
             lw_hash_bytes(parts, sizeof parts, 0));
}

/* Each level has twice the places of the one before. So a search is short, and the files stay
 * within a few times the most children that ran at once. */
static uint64_t place_for(uint64_t attempt, uint64_t file_id)
{
    uint64_t places = 1ULL << (attempt + 1) / TRIES_A_LEVEL;
    return places + lw_hash_mix(file_id + attempt) % places;
}

static bool is_forked(void)
{
    return lw_recorder_generation() > 1 || lw_os_is_forked();
}

enum lw_sharing lw_shared_file_open(const char *folder, uint64_t file_id, struct lw_anchor now)
{
    if (lw_settings.timeline || LW_LOAD(lw_timeline_on) || !is_forked())
        return LW_NOT_SHARED;
    struct lw_job job = lw_job_find();
    for (uint64_t attempt = 0; attempt < (uint64_t)LEVELS * TRIES_A_LEVEL; attempt++) {
        char name[LW_FILE_NAME_BYTES];
        name_place(name, job, place_for(attempt, file_id));
        int error = lw_store_take_over(folder, name, can_take_over);
        if (!error) {
            succeed(now);
            return LW_SHARED_TAKEN_OVER;
        }
        lw_store_forget(false);
        if (error == EBUSY)
            continue;
        if (error != ENOENT || (!attempt && !lw_os_output_holds(folder, LW_FILES_BEFORE_SHARING)))
            break;
        error = lw_store_open(folder, name, file_id);
        if (!error) {
            begin_sharing(now);
            return LW_SHARED_FIRST;
        }
        lw_store_forget(true);
        if (error != EEXIST)
            break;
    }
    return LW_NOT_SHARED;
}

int64_t lw_shared_file_joined_ns(void)
{
    return (lw_header->shared_file ? shared()->joined : lw_header->started).monotonic_ns;
}
