#include "worker/shared_file.h"

#include "worker/status.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

bool shared_file_write(int file, const void *data, size_t bytes, off_t offset, const char *what)
{
    for (size_t done = 0; done < bytes;) {
        ssize_t more = pwrite(file, (const char *)data + done, bytes - done, offset + (off_t)done);
        if (more <= 0)
            return STATUS_FAIL("cannot keep the %s for comparing: %s", what, strerror(errno));
        done += (size_t)more;
    }
    return true;
}

bool shared_file_read(int file, void *data, size_t bytes, off_t offset, const char *what)
{
    return pread(file, data, bytes, offset) == (ssize_t)bytes ||
           STATUS_FAIL("cannot read the first candidate's %s", what);
}
