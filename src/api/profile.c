/* Taking, opening and printing profiles. */
#include "api/terminal.h"
#include "base/string_pool.h"
#include "format/public.h"
#include "profile/load.h"
#include "profile/view/view.h"
#include "record/recorder.h"
#include "record/settings.h"
#include "record/store.h"
#include "render/formats.h"
#include "render/settle.h"

#include <lapwing/stat.h>

#include <errno.h>
#include <string.h>

int lapwing_profile_capture(lapwing_profile **profile)
{
    if (!profile)
        return LAPWING_ERROR_ARGUMENT;
    *profile = NULL;
    int saved_errno = errno;
    bool recording = lw_recorder_start();
    if (!recording && lw_settings.enable)
        return LAPWING_ERROR_MEMORY;
    if (recording) {
        lw_recorder_note_usage();
        lw_recorder_check_file();
    }
    lw_recorder_lock_trees();
    int error = lw_profile_read_own(recording ? lw_header : NULL, profile);
    lw_recorder_unlock_trees();
    errno = saved_errno;
    return error;
}

int lapwing_profile_open(const char *path, lapwing_profile **profile)
{
    if (!path || !profile)
        return LAPWING_ERROR_ARGUMENT;
    int saved_errno = errno;
    struct lw_load_error detail;
    int error = lw_profile_load(path, profile, &detail);
    errno = saved_errno;
    return error;
}

void lapwing_profile_free(lapwing_profile *profile)
{
    lw_profile_free(profile);
}

static struct lw_render_options settle_options(FILE *stream, const lapwing_report_options *options)
{
    struct lw_render_options settled = lw_render_options_for(stream);
    settled.asked = *options;
    if (options->width)
        settled.width = options->width;
    return settled;
}

int lapwing_profile_print(const lapwing_profile *profile, FILE *stream,
                          const lapwing_report_options *options)
{
    lapwing_report_options wanted = LAPWING_INIT(lapwing_report_options);
    if (!profile || !stream || (options && !LW_REACHES(options, width)))
        return LAPWING_ERROR_ARGUMENT;
    if (options)
        lw_sized_copy(&wanted, options);
    const struct lw_format *format = lw_format_of(wanted.format);
    if (!format || !format->render || wanted.width < 0 || lw_report_settle(&wanted))
        return LAPWING_ERROR_ARGUMENT;
    wanted.set = lw_strings_shown(profile->strings, wanted.set);
    wanted.stat = lw_strings_shown(profile->strings, wanted.stat);
    if (!lw_view_stat_exists(profile, &wanted))
        return LAPWING_ERROR_NOT_FOUND;

    int saved_errno = errno;
    struct lw_render_options settled = settle_options(stream, &wanted);
    int error = format->render(profile, &settled, stream);
    /* After a failed write, errno is the caller's only way to learn why. */
    if (error != LAPWING_ERROR_IO)
        errno = saved_errno;
    return error;
}

int lapwing_report_print(FILE *stream, const lapwing_report_options *options)
{
    lapwing_profile *profile;
    int error = lapwing_profile_capture(&profile);
    if (error)
        return error;
    error = lapwing_profile_print(profile, stream, options);
    lw_profile_free(profile);
    return error;
}

int lapwing_stat_print(FILE *stream, const char *set, const char *name,
                       const lapwing_report_options *options)
{
    lapwing_report_options wanted = LAPWING_INIT(lapwing_report_options);
    if (!stream || (options && !LW_REACHES(options, width)))
        return LAPWING_ERROR_ARGUMENT;
    if (options)
        lw_sized_copy(&wanted, options);
    wanted.set = set ? set : "";
    wanted.stat = name;
    return lapwing_report_print(stream, &wanted);
}
