#include "os/output_folder.h"

#include <string.h>

struct walk {
    const char *folder, *inside;
    bool (*visit)(const char *name, void *context);
    void *context;
    bool goes_on;
};

static bool visit_inside(const char *name, void *context)
{
    struct walk *walk = context;
    char path[LW_PATH_BYTES];
    snprintf(path, sizeof path, "%s/%s", walk->inside, name);
    return walk->goes_on = walk->visit(path, walk->context);
}

static bool visit_top(const char *name, void *context)
{
    struct walk *walk = context;
    if (strncmp(name, LW_DROP_PARENT, strlen(LW_DROP_PARENT)) != 0)
        return walk->visit(name, walk->context);
    walk->inside = strcmp(name, LW_DROP_PARENT) == 0 ? LW_DROP_FOLDER : name;
    char path[LW_PATH_BYTES];
    if (snprintf(path, sizeof path, "%s/%s", walk->folder, walk->inside) < LW_PATH_BYTES)
        lw_os_folder_visit(path, visit_inside, walk);
    return walk->goes_on;
}

int lw_os_output_visit(const char *folder, bool (*visit)(const char *name, void *context),
                       void *context)
{
    return lw_os_folder_visit(folder, visit_top,
                              &(struct walk){folder, NULL, visit, context, true});
}

const char *lw_os_output_file_name(const char *name)
{
    const char *slash = strrchr(name, '/');
    return slash ? slash + 1 : name;
}
