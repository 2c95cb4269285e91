/* The figures that a benchmark's page leads with. */
#ifndef LW_CLI_HTML_KEY_FIGURES_H
#define LW_CLI_HTML_KEY_FIGURES_H

#include "render/document/page.h"

#include <lapwing/profile.h>

/* Prints nothing unless there is one benchmark, of one or two candidates. */
void cli_html_key_figures(struct lw_page *page, const lapwing_profile *profile);

#endif
