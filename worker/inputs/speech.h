/* Speech synthesisers. They predict how long each phoneme lasts, so their work depends on the
 * values of all their inputs. */
#ifndef LW_WORKER_SPEECH_H
#define LW_WORKER_SPEECH_H

#include "worker/inputs/inputs.h"

/* The input that holds the phonemes' ids. Null unless the model is a synthesiser. */
const struct input *speech_phonemes(const struct inputs *inputs);

/* Whether it holds the three settings of VITS: the noise, the length and the durations' noise. */
bool speech_is_scales(const struct input *input);

bool speech_sets_noise(const struct input *input);

/* Whether it is the vector that picks the voice in StyleTTS and Kokoro. */
bool speech_is_style(const struct input *input);

/* How the model's family numbers its phonemes. */
struct alphabet speech_alphabet(const struct inputs *inputs);

/* The id at this place in an endless phrase, whose sounds last about as long as those of prose. */
uint64_t speech_phoneme_id(struct alphabet alphabet, size_t index);

#endif
