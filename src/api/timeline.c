/* Saving this process's timeline as a trace. */
#include "os/os.h"
#include "record/recorder.h"
#include "record/store.h"
#include "render/formats.h"

#include <lapwing/timeline.h>

#include <errno.h>

struct save {
    struct lw_timeline_reader reader;
    lapwing_format format;
    int error;
};

static int write_trace(FILE *stream, void *context)
{
    struct save *save = context;
    save->error = lw_format_of(save->format)->render_trace(&save->reader, stream);
    if (save->error == LAPWING_ERROR_IO)
        return errno;
    return save->error ? ENOMEM : 0;
}

static int take_snapshot(struct save *save)
{
    lw_recorder_lock_trees();
    save->reader.own = lw_snapshot_take_own(lw_header);
    lw_recorder_unlock_trees();
    return save->reader.own ? 0 : LAPWING_ERROR_MEMORY;
}

int lapwing_timeline_save(const char *path, lapwing_format format)
{
    if (!path || !*path || !lw_format_is_trace(format))
        return LAPWING_ERROR_ARGUMENT;
    int saved_errno = errno;
    lapwing_profile *profile;
    int error = lapwing_profile_capture(&profile);
    if (error)
        return error;
    struct save save = {.reader = {.profile = profile, .window = LW_WHOLE_WINDOW},
                        .format = format};
    if (profile->timeline.was_on)
        error = take_snapshot(&save);
    int cause = error ? 0 : lw_os_file_replace(path, write_trace, &save);
    if (cause == ENOMEM)
        error = LAPWING_ERROR_MEMORY;
    else if (cause)
        error = save.error ? save.error : LAPWING_ERROR_IO;
    lw_snapshot_free(save.reader.own);
    lw_profile_free(profile);
    errno = error == LAPWING_ERROR_IO ? cause : saved_errno;
    return error;
}
