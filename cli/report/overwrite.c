#include "cli/report/overwrite.h"

#include "cli/cli.h"

#ifdef LW_HAVE_JSON
#include "cli/json/kind.h"
#endif

#include <sys/stat.h>
#include <unistd.h>

static bool is_trace(const char *path)
{
    bool found = false;
#ifdef LW_HAVE_JSON
    struct json_stream *stream = access(path, R_OK) == 0 ? json_stream_open(path) : NULL;
    found = stream && json_kind_of(stream) == JSON_OF_TRACE;
    json_stream_close(stream);
#else
    (void)path;
#endif
    return found;
}

int cli_overwrite_check(const char *file, lapwing_format format, const char *const *inputs,
                        size_t input_count)
{
    struct stat output, input;
    if (!file || stat(file, &output) != 0 || !S_ISREG(output.st_mode))
        return CLI_OK;
    for (size_t i = 0; i < input_count; i++)
        if (inputs[i] && stat(inputs[i], &input) == 0 && input.st_dev == output.st_dev &&
            input.st_ino == output.st_ino)
            return cli_fail("-o would replace %s, which is also the input: give another name",
                            file);
    if (format == LAPWING_FORMAT_JSON && is_trace(file))
        return cli_fail("-o would replace the trace %s with a report: give another name, or delete "
                        "it first",
                        file);
    return CLI_OK;
}
