#include "cli/writer/devices.h"

#include "cli/memory.h"

#include <inttypes.h>
#include <string.h>

/* The union of intervals that come in the order they started. */
struct coverage {
    int64_t reached;
    uint64_t ns;
};

struct device_use {
    const struct added_device *device;
    uint32_t streams;
    struct extent window;
    struct coverage busy, compute, communication, copies, kernels;
    struct longest_gaps gaps;
};

struct named_work {
    writer_name name;
    enum lw_work_kind kind;
    lw_ref label;
    struct writer_tally tally;
};

struct launched_work {
    uint64_t launch;
    int64_t ns; /* -1 once it is claimed. */
};

static void cover(struct coverage *coverage, const struct sorted_item *item)
{
    int64_t from = item->start > coverage->reached ? item->start : coverage->reached;
    if (item->end <= from)
        return;
    coverage->ns += (uint64_t)(item->end - from);
    coverage->reached = item->end;
}

static void use_device(struct device_use *use, const struct sorted_item *item,
                       enum lw_work_kind kind)
{
    if (item->start > use->busy.reached) {
        longest_gaps_offer(&use->gaps, (struct gap){.start = use->busy.reached,
                                                    .end = item->start,
                                                    .launch = item->value,
                                                    .has_launch = item->kind & ITEM_HAS_LAUNCH});
        use->busy.reached = item->start;
    }
    cover(&use->busy, item);
    if (kind == LW_WORK_COPY || kind == LW_WORK_FILL) {
        cover(&use->copies, item);
        return;
    }
    cover(&use->kernels, item);
    cover(kind == LW_WORK_COMPUTE ? &use->compute : &use->communication, item);
}

static struct named_work *work_named(struct devices *devices, struct timeline *timeline,
                                     writer_name name, enum lw_work_kind kind)
{
    uint32_t at =
        memory_place(&devices->work_by_name, (uint64_t)kind << 32 | name, devices->work_count);
    if (at == devices->work_count)
        *MEMORY_PUSH(devices->work, devices->work_count) =
            (struct named_work){.name = name,
                                .kind = kind,
                                .label = timeline_label(timeline, name, LW_NODE_DEVICE_WORK, 1)};
    return &devices->work[at];
}

static void add_work(struct devices *devices, struct device_use *use, struct nest *stream,
                     struct timeline *timeline, const struct sorted_item *item)
{
    enum lw_work_kind kind = item->kind & ITEM_KIND_MASK;
    struct named_work *work = work_named(devices, timeline, item->name, kind);
    tally_add(&work->tally, (uint64_t)(item->end - item->start), false);
    use_device(use, item, kind);
    if (item->kind & ITEM_HAS_LAUNCH)
        *MEMORY_PUSH(devices->launched, devices->launched_count) =
            (struct launched_work){item->value, item->end - item->start};
    struct slice slice = {
        .start = item->start, .end = item->end, .name = item->name, .label = work->label};
    nest_find_parent(stream, timeline, &slice);
    nest_open(stream, slice);
}

/* Reads the work of the device that `item` is on. False if no other device's follows. */
static bool read_device(struct devices *devices, struct timeline *timeline, struct nest *streams,
                        struct sorted_item *item)
{
    struct writer *writer = timeline->writer;
    uint64_t device = item->group;
    struct extent window = writer->processes[writer->devices[device].process].extent;
    struct coverage none = {window.start, 0};
    struct device_use *use = MEMORY_PUSH(devices->uses, devices->use_count);
    *use = (struct device_use){&writer->devices[device], 0, window, none, none, none, none, none,
                               .gaps = {.count = 0}};
    bool has_more = true;
    for (; has_more && item->group == device; has_more = sorter_next(&writer->work, item)) {
        struct nest *stream = &streams[item->track];
        use->streams += !stream->track;
        stream->track = &writer->streams[item->track].track;
        add_work(devices, use, stream, timeline, item);
    }
    if (window.end > use->busy.reached)
        longest_gaps_offer(&use->gaps, (struct gap){.start = use->busy.reached, .end = window.end});
    return has_more;
}

static int compare_launches(const void *left, const void *right)
{
    uint64_t a = ((const struct launched_work *)left)->launch;
    uint64_t b = ((const struct launched_work *)right)->launch;
    return (a > b) - (a < b);
}

void devices_read(struct devices *devices, struct timeline *timeline, writer_process process)
{
    struct writer *writer = timeline->writer;
    if (!writer->processes[process].has_devices)
        return;
    struct nest *streams = memory_zeroed(writer->stream_count, sizeof *streams);
    struct sorted_item item;
    sorter_rewind(&writer->work);
    for (bool has_more = sorter_next(&writer->work, &item); has_more;)
        has_more = writer->devices[item.group].process == process
                       ? read_device(devices, timeline, streams, &item)
                       : sorter_next(&writer->work, &item);
    for (size_t i = 0; i < writer->stream_count; i++)
        if (streams[i].track)
            nest_close(&streams[i], timeline);
    free(streams);
    if (devices->launched_count)
        qsort(devices->launched, devices->launched_count, sizeof *devices->launched,
              compare_launches);
    for (size_t i = 0; i < devices->use_count; i++)
        gap_watch_add(&devices->gaps, &devices->uses[i].gaps);
    gap_watch_begin(&devices->gaps);
}

/* The first whose id is not less. */
static size_t find_launched(const struct devices *devices, uint64_t launch)
{
    const struct launched_work *list = devices->launched;
    size_t guess = devices->launched_guess, low = 0, high = devices->launched_count;
    if (guess < high && list[guess].launch >= launch && (!guess || list[guess - 1].launch < launch))
        return guess;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (list[middle].launch < launch)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* A graph's launch has many kernels with one id. */
void devices_claim(struct devices *devices, uint64_t launch, struct path *scope, int64_t end)
{
    struct launched_work *list = devices->launched;
    size_t at = find_launched(devices, launch);
    for (; at < devices->launched_count && list[at].launch == launch && list[at].ns >= 0; at++) {
        scope->launches++;
        scope->device_ns += (uint64_t)list[at].ns;
        list[at].ns = -1;
    }
    devices->launched_guess = at;
    gap_watch_launch(&devices->gaps, launch, scope->root, end);
}

static void write_use(const struct device_use *use, const struct paths *paths,
                      struct writer_file *file)
{
    struct lw_device_record record = {.index = use->device->index,
                                      .streams = use->streams,
                                      .window_ns = (uint64_t)(use->window.end - use->window.start),
                                      .busy_ns = use->busy.ns,
                                      .compute_ns = use->compute.ns,
                                      .communication_ns = use->communication.ns,
                                      .copy_ns = use->copies.ns,
                                      .hidden_ns =
                                          use->compute.ns + use->communication.ns - use->kernels.ns,
                                      .gap_count = use->gaps.count};
    memcpy(record.name, use->device->name, sizeof record.name);
    for (uint32_t i = 0; i < use->gaps.count; i++) {
        const struct gap *gap = &use->gaps.list[i];
        record.gaps[i] = (struct lw_gap_entry){
            (uint64_t)gap->start, (uint64_t)(gap->end - gap->start), gap->scope_ns,
            paths_scope_node(paths, gap->scope), gap->was_queued};
    }
    file_add_record(file, LW_RECORD_DEVICE, &record, sizeof record, NULL);
}

static void write_launches(const struct paths *paths, struct writer_file *file)
{
    struct lw_launches_entry *entries = NULL;
    size_t count = 0;
    for (size_t i = 0; i < paths->count; i++) {
        const struct path *path = &paths->list[i];
        if (path->launches)
            *MEMORY_PUSH(entries, count) =
                (struct lw_launches_entry){path->launches, path->device_ns, path->node, 0};
    }
    if (count)
        file_add_record(file, LW_RECORD_LAUNCHES, entries, count * sizeof *entries, NULL);
    free(entries);
}

void devices_write(struct devices *devices, const struct paths *paths, struct timeline *timeline)
{
    struct writer_file *file = timeline->file;
    gap_watch_end(&devices->gaps, paths);
    for (size_t i = 0; i < devices->work_count; i++)
        tally_write_histogram(&devices->work[i].tally, false, file);
    for (size_t i = 0; i < devices->work_count; i++) {
        const struct named_work *work = &devices->work[i];
        struct lw_device_work_record record = {work->tally.stored, work->kind, 0};
        file_add_record(file, LW_RECORD_DEVICE_WORK, &record, sizeof record,
                        writer_name_text(timeline->writer, work->name));
    }
    for (size_t i = 0; i < devices->use_count; i++)
        write_use(&devices->uses[i], paths, file);
    write_launches(paths, file);
    free(devices->uses);
    free(devices->work);
    free(devices->launched);
    lw_index_free(&devices->work_by_name);
}
