#include "os/output_folder.h"

#include <string.h>

struct walk {
    bool (*visit)(const char *name, void *context);
    void *context;
    bool has_drop_folder, was_stopped;
};

static bool visit_top(const char *name, void *context)
{
    struct walk *walk = context;
    walk->has_drop_folder |= strcmp(name, LW_DROP_PARENT) == 0;
    walk->was_stopped = !walk->visit(name, walk->context);
    return !walk->was_stopped;
}

static bool visit_dropped(const char *name, void *context)
{
    const struct walk *walk = context;
    char path[LW_PATH_BYTES];
    snprintf(path, sizeof path, LW_DROP_FOLDER "/%s", name);
    return walk->visit(path, walk->context);
}

int lw_os_output_visit(const char *folder, bool (*visit)(const char *name, void *context),
                       void *context)
{
    struct walk walk = {.visit = visit, .context = context};
    int error = lw_os_folder_visit(folder, visit_top, &walk);
    char path[LW_PATH_BYTES];
    if (walk.has_drop_folder && !walk.was_stopped &&
        snprintf(path, sizeof path, "%s/" LW_DROP_FOLDER, folder) < LW_PATH_BYTES)
        lw_os_folder_visit(path, visit_dropped, &walk);
    return error;
}

const char *lw_os_output_file_name(const char *name)
{
    const char *slash = strrchr(name, '/');
    return slash ? slash + 1 : name;
}
