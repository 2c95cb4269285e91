#include "prompt_file.h"

#include "worker/status.h"

#include <errno.h>
#include <iconv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static void tidy(char *text)
{
    const char *from = text;
    if (strncmp(from, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        from += strlen(BYTE_ORDER_MARK);
    char *to = text;
    for (; *from; from++) {
        if (*from != '\r')
            *to++ = *from;
        else if (from[1] != '\n')
            *to++ = '\n';
    }
    while (to > text && to[-1] == '\n')
        to--;
    *to = '\0';
}

static size_t count_lines(const char *text)
{
    size_t lines = 1;
    for (; *text; text++)
        lines += *text == '\n';
    return lines;
}

char *prompt_file_decode(const char *bytes, size_t size, bool is_cut, struct text *why)
{
    bool is_utf16 = size >= 2 && (!memcmp(bytes, "\xff\xfe", 2) || !memcmp(bytes, "\xfe\xff", 2));
    iconv_t converter = iconv_open("UTF-8", is_utf16 ? "UTF-16" : "UTF-8");
    size_t room = 2 * size;
    char *text = (intptr_t)converter == -1 ? NULL : calloc(room + 1, 1);
    char *in = (char *)bytes, *out = text;
    if (!text)
        text_add(why, "cannot be read: %s", strerror(errno));
    else if ((iconv(converter, &in, &size, &out, &room) == SIZE_MAX &&
              !(is_cut && errno == EINVAL)) ||
             text + strlen(text) != out)
        text_add(why, "is not UTF-8 text, at line %zu: save it as UTF-8", count_lines(text));
    else
        tidy(text);
    if (text && !why->length && !*text)
        text_add(why, "is empty");
    if ((intptr_t)converter != -1)
        iconv_close(converter);
    if (!why->length)
        return text;
    free(text);
    return NULL;
}

static char *read_start(const char *path, size_t size, bool is_cut, struct text *why)
{
    FILE *file = fopen(path, "rbe");
    char *bytes = file ? malloc(size + 1) : NULL, *text = NULL;
    size = bytes ? fread(bytes, 1, size, file) : 0;
    if (bytes && !ferror(file))
        text = prompt_file_decode(bytes, size, is_cut, why);
    else
        text_add(why, "cannot be read: %s", strerror(errno));
    free(bytes);
    if (file)
        fclose(file);
    return text;
}

char *prompt_file_read(const char *path, size_t most_bytes, bool *is_cut)
{
    struct text why = {0};
    struct stat status;
    char *text = NULL;
    if (stat(path, &status) != 0) {
        text_add(&why, "cannot be read: %s", strerror(errno));
    } else if (!S_ISREG(status.st_mode)) {
        text_add(&why, "is not an ordinary file, which each of the workers could read");
    } else {
        *is_cut = (size_t)status.st_size > most_bytes;
        text = read_start(path, *is_cut ? most_bytes : (size_t)status.st_size, *is_cut, &why);
    }
    if (!text)
        status_set_error("--prompt-file '%s' %s", path, why.bytes);
    return text;
}
