#include "cli/compare/deliver.h"

#include "cli/cli.h"
#include "cli/html/report.h"
#include "cli/options/formats.h"
#include "cli/report/output.h"

#include <unistd.h>

typedef int print_function(const struct cli_comparison *, FILE *);

static print_function *printer_of(lapwing_format format)
{
    if (format == LAPWING_FORMAT_MARKDOWN)
        return cli_comparison_print_markdown;
    if (format == LAPWING_FORMAT_JSON)
        return cli_comparison_print_json;
    if (format == LW_FORMAT_HTML)
        return cli_comparison_print_html;
    return format == LAPWING_FORMAT_TEXT ? cli_comparison_print_text : NULL;
}

bool cli_comparison_has_format(lapwing_format format)
{
    return printer_of(format) != NULL;
}

int cli_comparison_write(const struct cli_comparison *comparison, lapwing_format format,
                         const char *file)
{
    struct cli_output output;
    if (cli_output_open(&output, file) != CLI_OK)
        return CLI_ERROR;
    return cli_output_close(&output, printer_of(format)(comparison, output.stream));
}

int cli_comparison_status(const struct cli_comparison *comparison, bool text_was_printed)
{
    if (comparison->outcome != CLI_NOT_JUDGED)
        return comparison->outcome == CLI_FAILED ? CLI_REGRESSION : CLI_OK;
    if (!text_was_printed || !isatty(STDOUT_FILENO))
        cli_fail("not judged: %s", comparison->obstacles->message);
    return CLI_ERROR;
}
