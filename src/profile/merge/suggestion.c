#include "profile/merge/suggestion.h"

#include <string.h>

/* A brief command may end before any sample. */
static bool names_python(const char *command)
{
    const char *name = command + strcspn(command, " ");
    while (name > command && name[-1] != '/')
        name--;
    return strncmp(name, "python", strlen("python")) == 0;
}

void lw_finish_suggestion(struct lw_builder *builder)
{
    struct lapwing_profile *profile = builder->profile;
    uint32_t seen = 0;
    for (size_t i = 0; i < profile->process_count; i++) {
        const struct lw_process *process = &profile->processes[i];
        seen |= builder->process_notes[i].command.flags;
        seen |= process->is_command && names_python(process->command) ? LW_COMMAND_SAW_PYTHON : 0;
    }
    if (seen & LW_COMMAND_SAW_TORCH && !builder->loops.wanted)
        profile->tree.suggestion = LW_SUGGEST_TORCH;
    else if (seen & LW_COMMAND_SAW_MPI && !builder->mpi.wanted)
        profile->tree.suggestion = LW_SUGGEST_MPI;
    else if (seen & LW_COMMAND_SAW_PYTHON)
        profile->tree.suggestion = LW_SUGGEST_PYTHON;
}
