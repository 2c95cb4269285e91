/* Finds out what kind of program a tree runs, so that a report without scopes can say how to get
 * some. Listing a process's mappings holds up its own calls of mmap, so this has a budget. */
#include "cli/launch/process_tree/process_tree.h"

#include <string.h>

#define SEARCH_SHARE 0.002
#define SEARCH_RESERVE_NS 20e6

static void note_file(const char *name, void *context)
{
    static const struct {
        const char *prefix;
        uint32_t flag;
    } known[] = {{"python", LW_COMMAND_SAW_PYTHON},
                 {"libpython", LW_COMMAND_SAW_PYTHON},
                 {"libtorch_python.", LW_COMMAND_SAW_TORCH},
                 {"libmpi.", LW_COMMAND_SAW_MPI},
                 {"libmpi_", LW_COMMAND_SAW_MPI},
                 {"libmpi-", LW_COMMAND_SAW_MPI},
                 {"libmpich", LW_COMMAND_SAW_MPI}};
    uint32_t *found = context;
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        if (strncmp(name, known[i].prefix, strlen(known[i].prefix)) == 0)
            *found |= known[i].flag;
}

/* Children come first: wrappers start the real program, and not the other way round. */
void cli_process_tree_find_libraries(struct cli_process_tree *tree, int64_t elapsed_ns)
{
    double budget_ns = SEARCH_RESERVE_NS + SEARCH_SHARE * (double)elapsed_ns;
    for (size_t i = tree->count; i-- > 0;) {
        struct cli_process_tree_member *member = &tree->members[i];
        if (tree->has_recorder || tree->libraries & LW_COMMAND_SAW_TORCH ||
            (double)tree->library_search_ns > budget_ns)
            return;
        if (!member->now.memory.mapped || member->now.memory.mapped == member->searched_bytes)
            continue;
        int64_t cpu_ns = lw_os_thread_cpu_ns();
        member->searched_bytes = member->now.memory.mapped;
        lw_os_other_code_files(member->now.memory_id, note_file, &tree->libraries);
        tree->library_search_ns += lw_os_thread_cpu_ns() - cpu_ns;
    }
}
