/* The folder that processes record to, and how one still reaches it after changing user or root.
 *
 * A privileged process holds a descriptor of the *drop folder* inside it. Any user may create files
 * through that descriptor, and none can get there by path, or climb out: its parent is private. */
#ifndef LW_OS_OUTPUT_FOLDER_H
#define LW_OS_OUTPUT_FOLDER_H

#include "os/os.h"

#define LW_DROP_PARENT "other-users"
#define LW_DROP_FOLDER LW_DROP_PARENT "/files"

/* Holds the drop folder of `folder`, an absolute path: the one that a launcher passed on, or if
 * this process is privileged one that it makes. */
void lw_os_drop_folder_hold(const char *folder);

/* Opens it again if the host has closed it. Any thread may call this. */
void lw_os_drop_folder_renew(void);

/* Lets the programs that this one starts inherit it. Allocates. */
void lw_os_drop_folder_pass_on(void);

/* Removes it too, if it is empty and nobody else holds it. */
void lw_os_drop_folder_release(void);

/* Whether the place where this process would create a file has at least `count` already. */
bool lw_os_output_holds(const char *folder, size_t count);

/* As lw_os_folder_visit, and then with the drop folder's names as paths from `folder`. */
int lw_os_output_visit(const char *folder, bool (*visit)(const char *name, void *context),
                       void *context);

/* The last part of such a name. */
const char *lw_os_output_file_name(const char *name);

#endif
