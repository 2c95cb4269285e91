#include "render/writer.h"

#include <lapwing/base.h>

#include <errno.h>

void lw_writer_init(struct lw_writer *writer, FILE *stream)
{
    writer->stream = stream;
    writer->status = 0;
    writer->cause = 0;
    writer->used = 0;
}

void lw_writer_fail(struct lw_writer *writer, int status)
{
    if (writer->status != 0)
        return;
    writer->status = status;
    writer->cause = errno;
}

static void pass_on(struct lw_writer *writer, const char *bytes, size_t size)
{
    if (writer->status == 0 && fwrite(bytes, 1, size, writer->stream) != size)
        lw_writer_fail(writer, LAPWING_ERROR_IO);
}

void lw_writer_spill(struct lw_writer *writer, const char *bytes, size_t size)
{
    size_t room = sizeof writer->buffer - writer->used;
    memcpy(writer->buffer + writer->used, bytes, room);
    pass_on(writer, writer->buffer, sizeof writer->buffer);

    size_t rest = size - room;
    writer->used = rest % sizeof writer->buffer;
    pass_on(writer, bytes + room, rest - writer->used);
    memcpy(writer->buffer, bytes + size - writer->used, writer->used);
}

int lw_writer_finish(struct lw_writer *writer)
{
    pass_on(writer, writer->buffer, writer->used);
    writer->used = 0;
    if (writer->status == 0 && fflush(writer->stream) != 0)
        lw_writer_fail(writer, LAPWING_ERROR_IO);
    if (writer->status == LAPWING_ERROR_IO)
        errno = writer->cause;
    return writer->status;
}
