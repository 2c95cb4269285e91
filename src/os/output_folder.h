/* The folder that processes record to, and how one still reaches it after changing user or root.
 *
 * A privileged process holds a descriptor of the *drop folder* inside it. Any user may create files
 * through that descriptor, and none can get there by path, or climb out: its parent is private. */
#ifndef LW_OS_OUTPUT_FOLDER_H
#define LW_OS_OUTPUT_FOLDER_H

#include "os/os.h"

#define LW_DROP_PARENT "other-users"
#define LW_DROP_FOLDER LW_DROP_PARENT "/files"

/* Settings in which a launcher names a spare folder, and the one that it stands in for. */
#define LW_SPARE_FOLDER "LAPWING_SPARE_FOLDER"
#define LW_SPARE_FOR "LAPWING_SPARE_FOR"

/* Whether this process may change its user or its root, and so lose the use of a path. */
bool lw_os_may_lose_paths(void);

/* Makes and holds the drop folder of `folder`, an absolute path, if this process may lose paths. */
void lw_os_drop_folder_hold(const char *folder);

/* Opens it again if the host has closed it. Any thread may call this. */
void lw_os_drop_folder_renew(void);

/* Closes it, and removes it if it is empty and nobody else holds it. */
void lw_os_drop_folder_release(void);

/* `folder`, or the launcher's spare one if this process has no way into `folder`. */
const char *lw_os_output_or_spare(const char *folder);

/* Whether the place where this process would create a file has at least `count` already. */
bool lw_os_output_holds(const char *folder, size_t count);

/* As lw_os_folder_visit, with the names in drop and spare folders as paths from `folder`. */
int lw_os_output_visit(const char *folder, bool (*visit)(const char *name, void *context),
                       void *context);

/* The last part of such a name. */
const char *lw_os_output_file_name(const char *name);

#endif
