/* Writes a recording of weighted stacks to the folder given. With a second argument, it has no
 * scopes. */
#include "cli/writer/temporary_files.h"
#include "cli/writer/writer.h"

#include <string.h>

#define MS INT64_C(1000000)

static struct writer *writer;

static writer_name name(const char *text)
{
    return writer_add_name(writer, text, strlen(text));
}

static writer_frame frame(writer_frame caller, const char *function)
{
    return writer_add_frame(writer, caller, name(function));
}

int main(int argc, char **argv)
{
    writer = writer_open(argv[1]);
    writer_thread thread = writer_add_thread(writer, writer_add_process(writer, 7, name("app")), 7);
    const struct writer_call calls[] = {{.start = 0, .end = 100 * MS, .name = name("step")},
                                        {.start = 10 * MS, .end = 70 * MS, .name = name("solve")}};
    for (size_t i = 0; argc == 2 && i < sizeof calls / sizeof *calls; i++)
        writer_add_call(writer, thread, &calls[i]);

    writer_frame outermost = frame(WRITER_NONE, "main"), walk = frame(outermost, "walk");
    writer_add_stack(writer, thread, frame(frame(walk, "walk"), "dot"), 20 * MS, 30 * MS, false);
    writer_add_stack(writer, thread, walk, 60 * MS, 20 * MS, false);
    writer_add_stack(writer, thread, frame(outermost, "read"), 80 * MS, 25 * MS, true);
    writer_add_stack(writer, thread, outermost, 110 * MS, 5 * MS, false);
    if (writer_finish(writer) != 0 || temporary_files_publish() != 0)
        return 1;
    temporary_files_keep();
    return 0;
}
