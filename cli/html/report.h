/* A recording's page. */
#ifndef LW_CLI_HTML_REPORT_H
#define LW_CLI_HTML_REPORT_H

#include "cli/html/document.h"

/* As lapwing_profile_print, but it also takes LW_FORMAT_HTML. */
int cli_print_profile(const lapwing_profile *profile, FILE *stream,
                      const lapwing_report_options *options);

#endif
