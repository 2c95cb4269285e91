/* The main threads' scopes and the workers', each read as if it were the whole report's. */
#include "cli/saved/reader.h"

struct visit {
    struct lapwing_profile *whole, part;
    enum lw_side side;
};

static void enter(struct saved_reader *reader, enum lw_side side, struct visit *visit)
{
    *visit = (struct visit){reader->profile, lw_profile_of_side(reader->profile, side), side};
    reader->profile = reader->builder.profile = &visit->part;
    reader->is_in_side = true;
}

static void leave(struct saved_reader *reader, const struct visit *visit)
{
    lw_side_take_lists(&visit->whole->sides.of[visit->side], &visit->part);
    reader->profile = reader->builder.profile = visit->whole;
    reader->is_in_side = false;
}

static void read_row(struct saved_reader *reader, const struct json_value *row, enum lw_side side,
                     void (*read)(struct saved_reader *, const struct json_value *))
{
    struct visit visit;
    enter(reader, side, &visit);
    read(reader, row);
    leave(reader, &visit);
}

void saved_read_main_scope(struct saved_reader *reader, const struct json_value *row)
{
    read_row(reader, row, LW_MAIN, saved_read_scope);
}

void saved_read_main_flat(struct saved_reader *reader, const struct json_value *row)
{
    read_row(reader, row, LW_MAIN, saved_read_flat);
}

void saved_read_worker_scope(struct saved_reader *reader, const struct json_value *row)
{
    read_row(reader, row, LW_WORKERS, saved_read_scope);
}

void saved_read_worker_flat(struct saved_reader *reader, const struct json_value *row)
{
    read_row(reader, row, LW_WORKERS, saved_read_flat);
}

bool saved_finish_sides(struct saved_reader *reader)
{
    struct lw_sides *sides = &reader->profile->sides;
    const struct json_value *workers = saved_object(reader, reader->report, "workers");
    if (!workers || !json_member(reader->report, "main_scopes") ||
        !json_member(reader->report, "worker_scopes")) {
        lw_profile_drop_sides(reader->profile);
        return true;
    }
    sides->are_apart = true;
    sides->workers_lead = saved_flag(reader, workers, "lead");
    sides->of[LW_MAIN].threads = saved_count(reader, workers, "main_threads");
    sides->of[LW_WORKERS].threads = saved_count(reader, workers, "threads");
    bool has_all = true;
    for (enum lw_side side = LW_MAIN; side < LW_SIDES; side++) {
        struct visit visit;
        enter(reader, side, &visit);
        has_all &= saved_finish_scopes(reader);
        leave(reader, &visit);
    }
    return has_all;
}
