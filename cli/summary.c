#include "summary.h"

#include "cli.h"
#include "html/report.h"
#include "report.h"
#include "shell_words.h"
#include "view_options.h"

#include "profile/view.h"

#include <stdlib.h>
#include <string.h>

#include <errno.h>

static void print_reminder(const char *folder, bool has_timeline)
{
    char *word = cli_shell_words((const char *const[]){folder, NULL});
    const char *prefix = *folder == '-' ? "./" : "";
    if (word)
        fprintf(stderr, "\nTo see this again: lapwing report %s%s\n", prefix, word);
    if (word && has_timeline)
        fprintf(stderr,
                "To save the timeline: lapwing report %s%s --format perfetto -o trace.pftrace\n",
                prefix, word);
    free(word);
}

static int print_summary(const char *folder, FILE *stream, const lapwing_report_options *options)
{
    struct lapwing_profile *profile;
    struct lw_load_error error;
    struct lw_load_choice choice = {.without_scope_stats =
                                        !options || !lw_view_shows_scope_stats(options)};
    if (lw_profile_load_chosen(folder, choice, &profile, &error) != 0)
        return cli_fail("%s", error.message);
    int status = cli_print_profile(profile, stream, options);
    const char *cause = status == LAPWING_ERROR_IO ? strerror(errno) : lapwing_strerror(status);
    if (options)
        cli_view_warn(profile, options);
    bool has_timeline = profile->timeline.was_on;
    lw_profile_free(profile);
    if (status != 0)
        return cli_fail("cannot print the report of %s: %s", folder, cause);
    print_reminder(folder, has_timeline);
    return CLI_OK;
}

int cli_summary_print(const char *folder, FILE *stream, const struct cli_destination *destination)
{
    if (!destination->file)
        return print_summary(folder, stream, &destination->report);
    int saved = cli_report_save(folder, &destination->report, destination->file);
    int printed = print_summary(folder, stream, NULL);
    char *word =
        saved == CLI_OK ? cli_shell_words((const char *const[]){destination->file, NULL}) : NULL;
    if (word)
        fprintf(stderr, "Saved as %s\n", word);
    free(word);
    return saved == CLI_OK ? printed : saved;
}
