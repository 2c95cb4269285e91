#include "profile/read/contents.h"

#include "profile/read/incidents.h"
#include "profile/read/processes.h"
#include "profile/read/records.h"
#include "profile/read/threads.h"
#include "profile/read/warmups.h"
#include "profile/read/written.h"

static void note_timeline(struct lw_builder *builder, const struct lw_file *file, const char *path,
                          uint32_t process)
{
    struct lapwing_profile *profile = builder->profile;
    struct lw_timeline_facts *facts = &profile->timeline;
    const struct lw_header *header = file->header;
    if (!builder->has_origin || header->started.wall_ns < facts->origin_wall_ns)
        facts->origin_wall_ns = header->started.wall_ns;
    builder->has_origin = true;
    if (process == LW_NO_INDEX || !LW_LOAD(header->timeline.limit))
        return;
    facts->was_on = true;
    uint64_t lost = LW_LOAD(header->timeline.lost);
    int64_t until = lw_file_ns_from(file, LW_LOAD(header->timeline.lost_until), /* wall_ns */ 0);
    facts->lost += lost;
    if (lost && until > facts->lost_until_wall_ns)
        facts->lost_until_wall_ns = until;
    struct lw_source *source = LW_BUILDER_PUSH(builder, profile->sources, profile->source_count);
    if (source)
        *source = (struct lw_source){lw_builder_path(builder, path), process,
                                     builder->process_notes[process].killed_wall_ns};
}

void lw_read_contents(struct lw_builder *builder, struct lw_file *file, const char *path)
{
    uint32_t process = LW_NO_INDEX;
    if (file->header->role == LW_ROLE_PROGRAM)
        process = lw_read_process(builder, file);
    builder->candidate = NULL;
    builder->process = process;
    builder->warmup.runs = 0;
    lw_read_records(builder, file, process);
    if (process != LW_NO_INDEX && builder->candidate)
        builder->process_notes[process].candidate = builder->candidate;
    if (process != LW_NO_INDEX)
        lw_read_threads(builder, file, process);
    lw_forget_warmups(builder);
    lw_read_written_records(builder, file);
    lw_read_incidents(builder, file);
    note_timeline(builder, file, path, process);
}
