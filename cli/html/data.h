/* A recording's data for its page, each part within a size. Each takes the profile, and is a
 * cli_html_json_writer. */
#ifndef LW_CLI_HTML_DATA_H
#define LW_CLI_HTML_DATA_H

#include <stdio.h>

/* The JSON report without `scopes`, `flat`, `stats` and the functions. Long series are merged
 * further, long lists of runs thinned, and only the costliest kernels kept. */
int cli_html_write_report(FILE *stream, const void *profile);

/* Its `scopes` and `flat` as tables, from which web/page.js puts them back. */
int cli_html_write_scopes(FILE *stream, const void *profile);

/* The sampled stacks under their scopes, for web/stacks/data.js. */
int cli_html_write_stacks(FILE *stream, const void *profile);

/* The thinned events and when each phase ran, for web/timeline/data.js. */
int cli_html_write_timeline(FILE *stream, const void *profile);

#endif
