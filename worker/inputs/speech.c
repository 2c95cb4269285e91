#include "worker/inputs/speech.h"

#include "worker/inputs/lengths.h"
#include "worker/inputs/names.h"

#include <string.h>

static bool is_setting(const struct input *input)
{
    return input->element && input->element->kind == ELEMENT_REAL && input->shape.rank <= 1;
}

bool speech_is_scales(const struct input *input)
{
    return is_setting(input) && input->count == 3 && strcmp(input->name, "scales") == 0;
}

bool speech_is_style(const struct input *input)
{
    return input->element && input->element->kind == ELEMENT_REAL &&
           name_has_word(input->name, "style");
}

/* A speed for each example of a batch is more likely a vehicle's. */
static bool sets_pace(const struct input *input)
{
    bool is_fixed = !input->declared.rank || input->declared.sizes[0] >= 0;
    return speech_is_scales(input) ||
           (is_setting(input) && (name_has_word(input->name, is_fixed ? "speed pace" : "pace") ||
                                  strcasestr(input->name, "length_scale")));
}

bool speech_sets_noise(const struct input *input)
{
    return speech_is_scales(input) || (is_setting(input) && name_has_word(input->name, "noise"));
}

static bool holds_ids(const struct input *input)
{
    return input->element && input->element->kind == ELEMENT_INTEGER &&
           input->element->bits >= 32 && input->shape.rank == 2 && !name_is_mask(input) &&
           !lengths_is_length(input) &&
           name_has_word(input->name, "x input text token tokens phone phones phoneme phonemes");
}

static const struct input *first(const struct inputs *inputs, bool (*is)(const struct input *))
{
    for (size_t i = 0; i < inputs->count; i++)
        if (is(&inputs->items[i]))
            return &inputs->items[i];
    return NULL;
}

const struct input *speech_phonemes(const struct inputs *inputs)
{
    return first(inputs, sets_pace) ? first(inputs, holds_ids) : NULL;
}

/* Models of the VITS family take noise settings. Piper's ids are small enough for any table. */
struct alphabet speech_alphabet(const struct inputs *inputs)
{
    bool is_vits = first(inputs, speech_sets_noise) != NULL;
    if (!is_vits && first(inputs, speech_is_style))
        return (struct alphabet){.space = 16, .letter_a = 43};
    return (struct alphabet){.space = 3, .letter_a = 14, .has_blanks = is_vits};
}

uint64_t speech_phoneme_id(struct alphabet alphabet, size_t index)
{
    static const char phrase[] = "wi sed it waz best tu kip a list and test it agen ";
    if (alphabet.has_blanks && index % 2)
        return 0;
    char letter = phrase[(alphabet.has_blanks ? index / 2 : index) % (sizeof phrase - 1)];
    return letter == ' ' ? alphabet.space : alphabet.letter_a + (uint64_t)(letter - 'a');
}
