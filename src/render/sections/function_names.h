/* Shortens a C++ or Rust name by its parts, so that the function's own name is the last to go. */
#ifndef LW_RENDER_SECTIONS_FUNCTION_NAMES_H
#define LW_RENDER_SECTIONS_FUNCTION_NAMES_H

struct lw_function_name {
    char text[1024];
};

/* A name of over `width` columns loses its template arguments, and then its outer namespaces, as in
 * "…::map<…>::find". It may still be longer. Returns `name`, or the text of `brief`. */
const char *lw_brief_function_name(struct lw_function_name *brief, const char *name, int width);

#endif
