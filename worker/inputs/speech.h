/* Speech synthesisers. They predict how long each phoneme lasts, so their work depends on the
 * values of all their inputs. */
#ifndef LW_WORKER_SPEECH_H
#define LW_WORKER_SPEECH_H

#include "worker/inputs/inputs.h"

/* The input that holds the phonemes' ids. Null unless the model is a synthesiser. */
const struct input *speech_phonemes(const struct inputs *inputs);

/* Whether it holds the three settings of VITS: the noise, the length and the durations' noise. */
bool speech_is_scales(const struct input *input);

/* Whether the model is of the VITS family, which takes a blank between phonemes. */
bool speech_has_blanks(const struct inputs *inputs);

/* The id at this place in an endless phrase. It is less than 40, and 0 is the blank. */
uint64_t speech_phoneme_id(size_t index, bool has_blanks);

#endif
