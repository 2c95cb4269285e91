#include "profile/load.h"

#include "os/os.h"
#include "profile/merge/finish.h"
#include "profile/read/contents.h"
#include "profile/read/folder.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    LIVE_ATTEMPTS = 4
};

struct load {
    struct lw_builder builder;
    struct lw_load_choice choice;
    bool skips_launchers;
    size_t files_read, files_of_others;
    bool unsettled; /* A running writer moved something while we read. */
    int first_error;
    struct lw_load_error *error;
};

static void skip_file(struct load *load, const char *path, int error, const char *problem)
{
    lw_builder_warn(&load->builder, "unreadable_file", "%s %s. It was left out.", path, problem);
    if (load->first_error)
        return;
    load->first_error = error;
    snprintf(load->error->message, sizeof load->error->message, "%.400s %.100s", path, problem);
}

static void warn_of_damage(struct lw_builder *builder, const struct lw_file *file, const char *path)
{
    builder->has_damage = true;
    char fault[80] = "damaged";
    if (file->size < file->header->size)
        snprintf(fault, sizeof fault, "cut short, at %zu of %" PRIu64 " bytes", file->size,
                 file->header->size);
    lw_builder_warn(builder, "damaged_file",
                    "%s is %s, and only what could be reached is shown. Copy it again if you can.",
                    path, fault);
}

/* Another child may have taken a shared file over, and made it grow, since it was mapped. */
static bool was_taken_over(const char *path, const struct lw_file *file, uint64_t epoch)
{
    struct lw_os_view view = {0};
    bool has_moved_on = (file->missed || epoch & 1) && lw_os_view_open(&view, path) == 0 &&
                        (view.in_use || view.size > file->size);
    lw_os_view_close(&view);
    return has_moved_on || LW_ACQUIRE(file->header->epoch) != epoch;
}

static void read_view(struct load *load, const char *path, const struct lw_os_view *view)
{
    struct lw_file file = lw_file_of(view);
    file.steady = load->choice.steady;
    const char *problem;
    int error = lw_file_open(&file, &problem);
    if (error) {
        skip_file(load, path, error, problem);
        return;
    }
    if ((load->choice.of_one_rank && file.header->rank != load->choice.rank) ||
        (load->skips_launchers && file.header->role == LW_ROLE_LAUNCHER)) {
        load->files_of_others++;
        return;
    }
    uint64_t epoch = LW_ACQUIRE(file.header->epoch);
    lw_read_contents(&load->builder, &file, path);
    load->files_read++;
    if (file.live)
        load->unsettled |= file.missed || epoch & 1 || LW_ACQUIRE(file.header->epoch) != epoch;
    else if (file.shared && was_taken_over(path, &file, epoch))
        load->unsettled = true;
    else if (file.missed)
        warn_of_damage(&load->builder, &file, path);
}

/* Returns false for a folder. */
static bool read_file(struct load *load, const char *path)
{
    struct lw_os_view view;
    int error = lw_os_view_open(&view, path);
    if (error == EISDIR)
        return false;
    if (error) {
        char problem[100];
        snprintf(problem, sizeof problem, "cannot be read (%s)",
                 error == EINVAL ? "not a regular file" : strerror(error));
        skip_file(load, path, error == ENOENT ? LAPWING_ERROR_NOT_FOUND : LAPWING_ERROR_IO,
                  problem);
        return true;
    }
    read_view(load, path, &view);
    lw_os_view_close(&view);
    return true;
}

static bool read_entry(const char *path, void *context)
{
    struct load *load = context;
    load->builder.is_of_folder = true;
    read_file(load, path);
    return !load->builder.out_of_memory;
}

static int read_path(struct load *load, const char *path)
{
    struct lw_index *workers = load->builder.skips_sides ? NULL : &load->builder.worker_files;
    int error =
        read_file(load, path) ? 0 : lw_folder_visit_recordings(path, workers, read_entry, load);
    if (load->files_read)
        return 0;
    if (load->files_of_others) {
        snprintf(load->error->message, sizeof load->error->message,
                 "%.400s has no rank %" PRId64 ": --view processes lists those that it has", path,
                 load->choice.rank);
        return LAPWING_ERROR_NOT_FOUND;
    }
    if (load->first_error)
        return load->first_error;
    if (error == ENOMEM)
        return LAPWING_ERROR_MEMORY;
    if (error)
        snprintf(load->error->message, sizeof load->error->message, "%.400s cannot be read (%s)",
                 path, strerror(error));
    else
        snprintf(load->error->message, sizeof load->error->message,
                 "%.400s holds no recording (no " LW_FILE_SUFFIX " file directly in it)", path);
    return error ? LAPWING_ERROR_IO : LAPWING_ERROR_NOT_FOUND;
}

static int by_name(const void *name, const void *stat)
{
    const struct lw_stat *other = stat;
    return *other->set ? -1 : strcmp(name, other->name);
}

/* A global stat includes the scopes of its name. */
static bool needs_scope_stats(const struct lapwing_profile *profile)
{
    for (size_t i = 0; profile->stat_count && i < profile->scope_count; i++)
        if (bsearch(lw_scope_flat_name(&profile->scopes[i]), profile->stats, profile->stat_count,
                    sizeof *profile->stats, by_name))
            return true;
    return false;
}

int lw_profile_load(const char *path, struct lapwing_profile **profile, struct lw_load_error *error)
{
    return lw_profile_load_chosen(path, (struct lw_load_choice){0}, profile, error);
}

int lw_profile_load_chosen(const char *path, struct lw_load_choice choice,
                           struct lapwing_profile **profile, struct lw_load_error *error)
{
    bool skips_launchers = false;
    for (int attempt = 1;; attempt++) {
        struct load load = {.builder.skips_scope_stats = choice.without_scope_stats,
                            .builder.skips_flat_list = choice.without_flat_list,
                            .builder.skips_sides = choice.without_flat_list || choice.steady,
                            .builder.is_of_one_rank = choice.of_one_rank,
                            .choice = choice,
                            .skips_launchers = skips_launchers,
                            .error = error};
        int status =
            lw_builder_begin(&load.builder) ? read_path(&load, path) : LAPWING_ERROR_MEMORY;
        if (!status && load.unsettled)
            lw_builder_warn(&load.builder, "changing",
                            "Threads ended or paths were added during the reading, so some calls "
                            "may be missed or counted twice. Read it again.");
        status = lw_builder_finish(&load.builder, status, profile);
        if (status == LAPWING_ERROR_MEMORY)
            snprintf(error->message, sizeof error->message, "%.400s is too large for the memory",
                     path);
        if (status)
            return status;
        if (choice.without_scope_stats && needs_scope_stats(*profile))
            choice.without_scope_stats = false;
        else if (choice.of_one_rank && load.builder.has_outer_launcher && !skips_launchers)
            skips_launchers = true;
        else if (!load.unsettled || attempt >= LIVE_ATTEMPTS)
            return 0;
        lw_profile_free(*profile);
    }
}

int lw_profile_read_own(const struct lw_header *header, struct lapwing_profile **profile)
{
    struct lw_builder builder = {0};
    int error = lw_builder_begin(&builder) ? 0 : LAPWING_ERROR_MEMORY;
    if (!error && header) {
        struct lw_file file = {
            .header = header, .size = LW_ACQUIRE(header->size), .live = true, .own = true};
        const char *problem;
        error = lw_file_open(&file, &problem);
        if (!error)
            lw_read_contents(&builder, &file, "");
    } else if (!error) {
        lw_builder_warn(&builder, "recording_off",
                        "Recording is off. Unset LAPWING_ENABLE to see this program's scopes.");
    }
    return lw_builder_finish(&builder, error, profile);
}
