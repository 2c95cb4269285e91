#include "profile/read/incidents.h"

#include "os/links.h"

#include <errno.h>

static const char *file_remedy(int error)
{
    if (error == EFBIG)
        return "Raise the file size limit, ulimit -f";
    if (error == EMFILE)
        return "Raise the limit of open files, ulimit -n";
    return "Point -o or LAPWING_OUTPUT at a folder with room that the program's user may write to";
}

void lw_read_incidents(struct lw_builder *builder, const struct lw_file *file)
{
    const struct lw_header *header = file->header;
    for (size_t i = 0; i < LW_INCIDENT_KINDS; i++)
        builder->incidents[i] += LW_LOAD(header->incidents[i]) -
                                 (file->shared && file->own ? file->shared->incidents[i] : 0);
    int32_t error = LW_LOAD(header->file_error);
    builder->file_failed |= error != 0;
    if (error == ENOMEM)
        lw_builder_warn(builder, "file_error",
                        "The system refused the recording more memory. Raise the process's "
                        "limits, or use fewer distinct names.");
    else if (error)
        lw_builder_warn(builder, "file_error",
                        "The recording's file could not be written (%s). %s.",
                        lw_os_path_error_text(error), file_remedy(error));
    if (file->rate_disagrees)
        lw_builder_warn(builder, "clock_rate",
                        "The cycle counter did not keep pace with the system's clock, as after a "
                        "suspend or a migration. Set LAPWING_CYCLE_COUNTER=0 if times look wrong.");
    if (header->optional_features & ~LW_KNOWN_OPTIONAL_FEATURES)
        lw_builder_warn(builder, "newer_features",
                        "A newer Lapwing recorded more than is shown here. Upgrade to see it.");
}
