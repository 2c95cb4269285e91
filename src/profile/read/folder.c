#include "profile/read/folder.h"

#include "base/array.h"
#include "base/index.h"
#include "os/output_folder.h"
#include "profile/profile.h"
#include "profile/read/lineage.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* A copy may have been cut short, or taken before its program ended. */
struct copy {
    char *path;
    bool live;
    size_t bytes;
    int64_t anchored_ns;
    bool has_own_name; /* The one that its writer gave it. */
};

struct listing {
    const char *folder;
    struct copy *files;
    size_t count;
    struct lw_index by_id;
    struct lw_lineage *lineage; /* May be null. */
    bool out_of_memory;
};

bool lw_is_recording_file(const char *name)
{
    /* Hidden files are not ours: macOS leaves a "._" twin beside each file that it archives. */
    const char *suffix = strrchr(name, '.');
    return *lw_os_output_file_name(name) != '.' && suffix && strcmp(suffix, LW_FILE_SUFFIX) == 0;
}

static bool is_more_complete(const struct copy *one, const struct copy *other)
{
    if (one->live != other->live)
        return one->live;
    if (one->bytes != other->bytes)
        return one->bytes > other->bytes;
    if (one->anchored_ns != other->anchored_ns)
        return one->anchored_ns > other->anchored_ns;
    return one->has_own_name && !other->has_own_name;
}

static bool is_own_name(const char *name, uint64_t id)
{
    char ending[32];
    snprintf(ending, sizeof ending, "-%016" PRIx64 LW_FILE_SUFFIX, id);
    return strcmp(name + strspn(name, "0123456789"), ending) == 0;
}

/* Returns false for a file with no sound header, whose fault is reported when it is read. */
static bool examine(struct copy *copy, const char *name, uint64_t *id, struct lw_lineage *lineage)
{
    struct lw_os_view view;
    if (lw_os_view_open(&view, copy->path) != 0)
        return false;
    struct lw_file file = lw_file_of(&view);
    const char *problem;
    bool is_sound = lw_file_open(&file, &problem) == 0;
    if (is_sound) {
        *id = file.header->file_id;
        copy->live = file.live;
        copy->bytes = file.size;
        copy->anchored_ns = file.latest.monotonic_ns;
        copy->has_own_name = is_own_name(lw_os_output_file_name(name), *id);
    }
    if (is_sound && lineage)
        lw_lineage_add(lineage, &file);
    lw_os_view_close(&view);
    return is_sound;
}

/* The entry for `copy`: that of an earlier copy, or an empty one. Null when memory runs out. */
static struct copy *find_place(struct listing *listing, struct copy *copy, const char *name)
{
    uint64_t id;
    size_t place = listing->count;
    if (examine(copy, name, &id, listing->lineage))
        place = lw_index_get_or_put(&listing->by_id, id, listing->count);
    if (place == UINT32_MAX)
        return NULL;
    return place < listing->count ? &listing->files[place]
                                  : LW_PUSH(listing->files, listing->count);
}

static char *join(const char *folder, const char *name)
{
    size_t length = strlen(folder), bytes = length + strlen(name) + 2;
    char *path = malloc(bytes);
    if (path)
        snprintf(path, bytes, "%s%s%s", folder, folder[length - 1] == '/' ? "" : "/", name);
    return path;
}

static bool list_entry(const char *name, void *context)
{
    struct listing *listing = context;
    if (!lw_is_recording_file(name))
        return true;
    struct copy copy = {.path = join(listing->folder, name)};
    struct copy *place = copy.path ? find_place(listing, &copy, name) : NULL;
    if (place && (!place->path || is_more_complete(&copy, place))) {
        free(place->path);
        *place = copy;
    } else {
        free(copy.path);
    }
    listing->out_of_memory = !place;
    return !listing->out_of_memory;
}

int lw_folder_visit_recordings(const char *folder, struct lw_index *workers,
                               bool (*visit)(const char *path, void *context), void *context)
{
    struct lw_lineage lineage = {0};
    struct listing listing = {.folder = folder, .lineage = workers ? &lineage : NULL};
    int error = lw_os_output_visit(folder, list_entry, &listing);
    if (!lw_lineage_finish(&lineage, workers) || listing.out_of_memory)
        error = ENOMEM;
    bool wanted = !error;
    for (size_t i = 0; i < listing.count; i++) {
        wanted = wanted && visit(listing.files[i].path, context);
        free(listing.files[i].path);
    }
    free(listing.files);
    lw_index_free(&listing.by_id);
    return error;
}
