/* Asks the recordings of a tree's members which pages are Lapwing's, and what peak a reset erased.
 */
#include "cli/launch/process_tree/process_tree.h"

#include "format/shared_file.h"
#include "os/output_folder.h"

#include <stdlib.h>
#include <string.h>

/* False unless its writer still has the file mapped, which an exec ends. */
static bool read_live_header(const char *folder, const char *name, struct lw_header *header)
{
    char path[LW_PATH_BYTES];
    struct lw_os_view view;
    if ((size_t)snprintf(path, sizeof path, "%s/%s", folder, name) >= sizeof path ||
        lw_os_view_open(&view, path) != 0)
        return false;
    bool is_live = view.base && view.in_use && lw_os_view_read(&view, 0, header, sizeof *header);
    lw_os_view_close(&view);
    return is_live && memcmp(header->magic, LW_MAGIC, sizeof header->magic) == 0 &&
           header->version == LW_FORMAT_VERSION;
}

/* A file's name starts with its writer's pid, unless it is shared. A rank on another host may have
 * that pid too. */
static bool visit_file(const char *name, void *context)
{
    struct cli_process_tree *tree = context;
    const char *own_name = lw_os_output_file_name(name);
    struct lw_header header;
    if ((!lw_is_shared_file(own_name) &&
         !cli_process_tree_find(tree, strtoll(own_name, NULL, 10))) ||
        !read_live_header(tree->folder, name, &header))
        return true;
    struct cli_process_tree_member *member = cli_process_tree_find(tree, header.pid);
    if (!member || header.process_key != member->process_key)
        return true;
    struct cli_process_tree_recorded *recorded = &member->recorded;
    recorded->own += (int64_t)header.own_bytes;
    if (header.own_bytes > header.size)
        recorded->own_anonymous += (int64_t)(header.own_bytes - header.size);
    if (header.peak_rss > recorded->peak_rss)
        recorded->peak_rss = header.peak_rss;
    if (header.stretch && strlen(name) < sizeof recorded->name) {
        recorded->stretch = header.stretch;
        memcpy(recorded->name, name, strlen(name) + 1);
    }
    return true;
}

void cli_process_tree_read_recordings(struct cli_process_tree *tree)
{
    for (size_t i = 0; i < tree->count; i++)
        tree->members[i].recorded = (struct cli_process_tree_recorded){0};
    lw_os_output_visit(tree->folder, visit_file, tree);
}
