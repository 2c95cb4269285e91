#include "render/document/buffer.h"

#include <lapwing/base.h>

#include <errno.h>

void lw_buffer_init(struct lw_buffer *out, FILE *stream)
{
    out->stream = stream;
    out->status = 0;
    out->cause = 0;
    out->used = 0;
}

void lw_buffer_fail(struct lw_buffer *out, int status)
{
    if (out->status != 0)
        return;
    out->status = status;
    out->cause = errno;
}

static void pass_on(struct lw_buffer *out, const char *bytes, size_t size)
{
    if (out->status == 0 && fwrite(bytes, 1, size, out->stream) != size)
        lw_buffer_fail(out, LAPWING_ERROR_IO);
}

void lw_buffer_spill(struct lw_buffer *out, const char *bytes, size_t size)
{
    size_t room = sizeof out->bytes - out->used;
    memcpy(out->bytes + out->used, bytes, room);
    pass_on(out, out->bytes, sizeof out->bytes);

    size_t rest = size - room;
    out->used = rest % sizeof out->bytes;
    pass_on(out, bytes + room, rest - out->used);
    memcpy(out->bytes, bytes + size - out->used, out->used);
}

int lw_buffer_finish(struct lw_buffer *out)
{
    pass_on(out, out->bytes, out->used);
    out->used = 0;
    if (out->status == 0 && fflush(out->stream) != 0)
        lw_buffer_fail(out, LAPWING_ERROR_IO);
    if (out->status == LAPWING_ERROR_IO)
        errno = out->cause;
    return out->status;
}
