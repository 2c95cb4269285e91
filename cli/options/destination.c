#include "cli/options/destination.h"

#include "cli/cli.h"
#include "cli/options/formats.h"

#include "text/typed.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

/* The file is written under another name in its folder, and then renamed. */
static int check_writable(const char *file)
{
    char folder[PATH_MAX];
    const char *slash = strrchr(file, '/');
    snprintf(folder, sizeof folder, "%.*s.", slash ? (int)(slash + 1 - file) : 0, file);
    if (access(folder, W_OK | X_OK) == 0 && (access(file, W_OK) == 0 || errno == ENOENT))
        return CLI_OK;
    return cli_fail("cannot write %s: %s", file, strerror(errno));
}

int cli_destination_choose(struct cli_destination *destination, const char *output,
                           const char *format, bool append)
{
    *destination = (struct cli_destination){.report = LAPWING_INIT(lapwing_report_options)};
    if (output && lw_path_after_home(output))
        return cli_fail("cannot record to %s: HOME is not set", output);
    bool is_file = output && cli_names_a_document(output) && !is_folder(output);
    *(is_file ? &destination->file : &destination->folder) = output;
    if (is_file && append)
        return cli_fail("--append adds to a recording's folder, and %s names a report: give -o a "
                        "folder, then save the report with lapwing report",
                        output);
    if (cli_format_choose(format, destination->file, &destination->report.format) != CLI_OK)
        return CLI_ERROR;
    return is_file ? check_writable(output) : CLI_OK;
}
