/* The files under web/, as cmake/embed_web.cmake lists them. */
#ifndef LW_CLI_HTML_SOURCES_H
#define LW_CLI_HTML_SOURCES_H

struct cli_web_source {
    const char *path; /* Within web/. */
    const unsigned char *text;
};

/* Up to a null path. Those in web/ itself come before the sections. */
extern const struct cli_web_source cli_web_sources[];

#endif
