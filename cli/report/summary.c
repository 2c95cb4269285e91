#include "cli/report/summary.h"

#include "cli/cli.h"
#include "cli/html/report.h"
#include "cli/report/print.h"
#include "cli/shell_words.h"
#include "profile/load.h"

#include "profile/view/view.h"

#include <stdlib.h>
#include <string.h>

#include <errno.h>

void cli_summary_hint(const char *lead, const char *folder, const char *flags)
{
    char *word = cli_shell_words((const char *const[]){folder, NULL});
    if (word)
        fprintf(stderr, "%s %s%s%s\n", lead, *folder == '-' ? "./" : "", word, flags);
    free(word);
}

void cli_summary_saved(const char *file)
{
    char *word = cli_shell_words((const char *const[]){file, NULL});
    if (word)
        fprintf(stderr, "Saved as %s\n", word);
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
    cli_summary_hint("\nTo see this again: lapwing report", folder, "");
    if (has_timeline)
        cli_summary_hint("To save the timeline: lapwing report", folder,
                         " --format perfetto -o trace.pftrace");
    return CLI_OK;
}

int cli_summary_print(const char *folder, FILE *stream, const struct cli_destination *destination)
{
    if (!destination->file)
        return print_summary(folder, stream, &destination->report);
    struct cli_report_request request = {
        .file = destination->file, .options = destination->report, .window = LW_WHOLE_WINDOW};
    int saved = cli_report_print(folder, &request);
    int printed = print_summary(folder, stream, NULL);
    if (saved == CLI_OK)
        cli_summary_saved(destination->file);
    return saved == CLI_OK ? printed : saved;
}
