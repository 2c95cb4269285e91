#include "cli/report/input.h"

#include "cli/cli.h"
#include "cli/saved/saved.h"
#include "profile/load.h"
#include "profile/read/folder.h"

#include "format/layout.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

static int load_recording(const char *path, struct lw_load_choice choice,
                          struct lapwing_profile **profile)
{
    struct lw_load_error error;
    return lw_profile_load_chosen(path, choice, profile, &error) == 0
               ? CLI_OK
               : cli_fail("%s", error.message);
}

static int load_report(struct saved_source *source, struct lw_load_choice choice,
                       struct lapwing_profile **profile)
{
    if (choice.of_one_rank)
        return cli_fail("--rank needs the recording: %s is a JSON report, in which the ranks are "
                        "added up",
                        source->path);
#ifdef LW_HAVE_JANSSON
    return saved_load(source, profile);
#else
    (void)profile;
    return cli_fail("%s is JSON, and this lapwing was built without jansson, which reads it: give "
                    "the recording, or install libjansson-dev and build again",
                    source->path);
#endif
}

static int load_file(struct saved_source *source, struct lw_load_choice choice,
                     struct lapwing_profile **profile)
{
    const char *path = source->path, *slash = strrchr(path, '/');
    if (saved_source_starts_with(source, LW_MAGIC))
        return load_recording(path, choice, profile);
    int first = saved_source_peek(source);
    if (first == '{')
        return load_report(source, choice, profile);
    if (lw_is_recording_file(slash ? slash + 1 : path))
        return load_recording(path, choice, profile); /* Which says what is wrong with it. */
    if (saved_source_check(source) != CLI_OK)
        return CLI_ERROR;
    return cli_fail("%s is %s: " SAVED_WHAT_FITS, path,
                    first == EOF ? "empty" : "neither a recording nor a JSON report");
}

int cli_input_load(const char *path, struct lw_load_choice choice, struct lapwing_profile **profile)
{
    *profile = NULL;
    struct stat facts;
    if (stat(path, &facts) != 0 || S_ISDIR(facts.st_mode))
        return load_recording(path, choice, profile);
    FILE *file = fopen(path, "rb");
    if (!file)
        return cli_fail("%s cannot be read (%s)", path, strerror(errno));
    struct saved_source source;
    saved_source_open(&source, path, file);
    int status = load_file(&source, choice, profile);
    saved_source_close(&source);
    return status;
}
