#include "log.h"

#include "api.h"

#include "worker/status.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_ERRORS = 2 /* The first has the cause, and each caller then adds that it failed. */
};

#define NO_NEWS                                               \
    {                                                         \
        .gpu_layers = -1, .layers = -1, .flash_attention = -1 \
    }

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct log_news news = NO_NEWS;
static unsigned error_count;

static const char *after(const char *line, const char *words)
{
    const char *at = strstr(line, words);
    return at ? at + strlen(words) : NULL;
}

static void note_error(const char *line)
{
    size_t function = strspn(line, "abcdefghijklmnopqrstuvwxyz0123456789_");
    if (line[function] == ':')
        line += function + 1;
    line += strspn(line, " \n");
    if (*line && error_count++ < MOST_ERRORS) {
        text_separate(&news.errors, "; ");
        text_add(&news.errors, "%.*s", (int)strcspn(line, "\n"), line);
    }
}

static void note_settings(const char *line)
{
    const char *rest = after(line, ": offloaded ");
    if (rest && strstr(rest, " layers to GPU")) {
        char *end;
        news.gpu_layers = strtol(rest, &end, 10);
        news.layers = strtol(end + 1, NULL, 10);
    }
    if ((rest = after(line, ": flash_attn  ")) && !strstr(rest, "auto"))
        news.flash_attention = strstr(rest, "= 1") || strstr(rest, "enabled");
    if ((rest = after(line, ": Flash Attention ")) && !strstr(rest, "over") &&
        strstr(rest, "abled"))
        news.flash_attention = strstr(rest, "enabled") != NULL;
    news.keeps_whole_window |= strstr(line, "using full-size SWA cache") != NULL;
}

static void note_line(unsigned level, const char *line, void *context)
{
    (void)context;
    pthread_mutex_lock(&lock);
    if (level == LW_GGML_LOG_LEVEL_ERROR)
        note_error(line);
    else
        note_settings(line);
    pthread_mutex_unlock(&lock);
}

static void note_last_words(const char *message)
{
    const char *name = memrchr(message, '/', strcspn(message, ":"));
    name = name ? name + 1 : message;
    status_set_error("llama.cpp gave up: %.*s", (int)strcspn(name, "\n"), name);
}

void log_capture(void)
{
    api.llama_log_set(note_line, NULL);
    if (api.ggml_set_abort_callback)
        api.ggml_set_abort_callback(note_last_words);
}

struct log_news log_take(void)
{
    pthread_mutex_lock(&lock);
    struct log_news taken = news;
    news = (struct log_news)NO_NEWS;
    error_count = 0;
    pthread_mutex_unlock(&lock);
    return taken;
}

bool log_fail(const char *what)
{
    struct text errors = log_take().errors;
    return STATUS_FAIL("%s%s%s", what, errors.length ? ": " : "", errors.bytes);
}
