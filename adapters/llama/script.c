#include "script.h"

#include "api.h"
#include "prompt_file.h"

#include "worker/status.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_FILE_BYTES = 8 << 20,
    AMPLE_BYTES_PER_TOKEN = 64,
    MADE_UP_TOKENS = 256
};

static const char built_in_text[] =
    "The lapwing is a bird of open fields and wet meadows. From a distance it looks black and "
    "white, but in good light its back is dark green, and it has a thin crest on the top of its "
    "head. It feeds on worms and insects, which it finds by running a few steps, stopping, and "
    "watching the ground. In spring the male flies over his patch of land, climbing slowly and "
    "then falling as if he had been shot. The female lays four eggs in a shallow hollow in the "
    "earth, and the chicks can walk within a few hours of hatching. If a fox or a crow comes too "
    "close to the nest, both parents rise into the air and try to drive it away.\n\n"
    "Farmers have known the bird for a long time, and in many places they used to mark each nest "
    "with a stick so that the plough could go around it. Over the last fifty years its numbers "
    "have fallen, because marshes have been drained and because crops are now sown in autumn and "
    "stand too tall by April. Where people have let the water come back, the birds have often "
    "returned within two or three years. Counting them is simple work, but it has to be done with "
    "care: the same person walks the same path at the same time of day, writes down what was seen, "
    "and only then compares this year with the last one.\n\n";

struct tokens {
    int32_t *items;
    size_t count;
};

static uint32_t or_default(uint64_t setting, uint32_t fallback)
{
    return setting == WORKER_UNSET ? fallback : (uint32_t)setting;
}

bool script_open(struct script *script, const struct worker_language *settings)
{
    script->depth = or_default(settings->depth, 0);
    script->prompt_tokens = or_default(settings->prompt_tokens, WORKER_DEFAULT_PROMPT_TOKENS);
    script->new_tokens = or_default(settings->new_tokens, WORKER_DEFAULT_NEW_TOKENS);
    if (!script->prompt_tokens && !script->new_tokens)
        return STATUS_FAIL("--prompt-tokens and --new-tokens are both 0, which leaves nothing to "
                           "time");
    if (!settings->prompt_file)
        return true;
    bool is_whole = settings->prompt_tokens == WORKER_UNSET, is_cut = false;
    size_t most_bytes = ((size_t)script->prompt_tokens + 1024) * AMPLE_BYTES_PER_TOKEN;
    if (is_whole || most_bytes > MOST_FILE_BYTES)
        most_bytes = MOST_FILE_BYTES;
    script->file_text = prompt_file_read(settings->prompt_file, most_bytes, &is_cut);
    if (script->file_text && is_whole && is_cut)
        return STATUS_FAIL("--prompt-file '%s' is over %d MiB, too long for a prompt: add "
                           "--prompt-tokens to use its start",
                           settings->prompt_file, MOST_FILE_BYTES >> 20);
    return script->file_text != NULL;
}

static bool tokenize(const struct llama_vocab *vocabulary, const char *text, struct tokens *tokens)
{
    if (!api.llama_vocab_type(vocabulary))
        return STATUS_FAIL("the model has no tokenizer, so it cannot read --prompt-file");
    int32_t length = (int32_t)strlen(text);
    /* Where there is no token for a character, nor for its bytes, the library throws. */
    status_advise("the model's tokenizer may have no token for some character of the text");
    int32_t count = -api.llama_tokenize(vocabulary, text, length, NULL, 0, false, true);
    status_advise("");
    if (count <= 0)
        return STATUS_FAIL("the model's tokenizer makes no tokens of the prompt's text");
    tokens->items = calloc((size_t)count, sizeof *tokens->items);
    if (!tokens->items)
        return STATUS_FAIL("out of memory");
    api.llama_tokenize(vocabulary, text, length, tokens->items, count, false, true);
    tokens->count = (size_t)count;
    return true;
}

/* A model with no tokenizer gets tokens from all over its vocabulary. */
static bool tokenize_built_in(const struct llama_vocab *vocabulary, struct tokens *tokens)
{
    if (api.llama_vocab_type(vocabulary))
        return tokenize(vocabulary, built_in_text, tokens);
    tokens->items = calloc(MADE_UP_TOKENS, sizeof *tokens->items);
    if (!tokens->items)
        return STATUS_FAIL("out of memory");
    tokens->count = MADE_UP_TOKENS;
    for (int64_t i = 0; i < MADE_UP_TOKENS; i++)
        tokens->items[i] = (int32_t)(i * api.llama_vocab_n_tokens(vocabulary) / MADE_UP_TOKENS);
    return true;
}

/* Whether the model wants its mark of a beginning, and a text that starts so lacks it. */
static bool lacks_beginning(const struct llama_vocab *vocabulary, const struct tokens *text)
{
    int32_t mark = api.llama_vocab_bos(vocabulary);
    return api.llama_vocab_get_add_bos(vocabulary) && mark >= 0 && *text->items != mark;
}

/* Repeats the text, from its place `from`. */
static void fill(int32_t *tokens, size_t count, const struct tokens *text, size_t from)
{
    for (size_t i = 0; i < count; i++)
        tokens[i] = text->items[(from + i) % text->count];
}

static void fill_from_beginning(int32_t *tokens, size_t count, const struct tokens *text,
                                const struct llama_vocab *vocabulary)
{
    size_t marks = count && lacks_beginning(vocabulary, text);
    if (marks)
        *tokens = api.llama_vocab_bos(vocabulary);
    fill(tokens + marks, count - marks, text, 0);
}

static void settle_prompt(struct script *script, const struct worker_language *settings,
                          const struct tokens *file, const struct llama_vocab *vocabulary)
{
    size_t whole = file->count + (!script->depth && lacks_beginning(vocabulary, file));
    script->prompt_tokens = or_default(settings->prompt_tokens, (uint32_t)whole);
    text_add(&script->source, "%s", settings->prompt_file);
    if (script->prompt_tokens < whole)
        text_add(&script->source, ", cut to %u tokens", script->prompt_tokens);
    else if (script->prompt_tokens > whole)
        text_add(&script->source, ", repeated from %zu tokens to %u", whole, script->prompt_tokens);
}

uint32_t script_length(const struct script *script)
{
    return script->depth + script->prompt_tokens + script->new_tokens;
}

bool script_write(struct script *script, const struct worker_language *settings,
                  const struct llama_vocab *vocabulary)
{
    struct tokens built_in = {0}, file = {0};
    bool ok = tokenize_built_in(vocabulary, &built_in) &&
              (!script->file_text || tokenize(vocabulary, script->file_text, &file));
    if (ok && file.count)
        settle_prompt(script, settings, &file, vocabulary);
    else if (api.llama_vocab_type(vocabulary))
        text_add(&script->source, "built-in English text");
    else
        text_add(&script->source, "made-up tokens, since the model has no tokenizer");
    ok = ok && ((script->tokens = calloc(script_length(script), sizeof *script->tokens)) ||
                STATUS_FAIL("out of memory"));
    if (ok)
        fill_from_beginning(script->tokens, script_length(script), &built_in, vocabulary);
    if (ok && file.count && script->depth)
        fill(script->tokens + script->depth, script->prompt_tokens, &file, 0);
    else if (ok && file.count)
        fill_from_beginning(script->tokens, script->prompt_tokens, &file, vocabulary);
    free(built_in.items);
    free(file.items);
    return ok;
}

bool script_sample(const struct llama_vocab *vocabulary, int32_t *tokens, size_t count)
{
    struct tokens built_in = {0};
    if (!tokenize_built_in(vocabulary, &built_in))
        return false;
    fill_from_beginning(tokens, count, &built_in, vocabulary);
    free(built_in.items);
    return true;
}

void script_free(struct script *script)
{
    free(script->file_text);
    free(script->tokens);
}
