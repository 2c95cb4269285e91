/* Recognising images among the inputs, and sizing their dynamic axes. */
#ifndef LW_WORKER_IMAGES_H
#define LW_WORKER_IMAGES_H

#include "worker/inputs/inputs.h"

enum {
    IMAGE_USUAL_SIDE = 224
};

struct image {
    const struct input *input; /* Null if there is no image. */
    size_t height;             /* An axis. The next one is the width. */
    size_t channels;           /* An axis, or SIZE_MAX. */
    bool is_latent;            /* It has features in place of colours. */
};

/* The first input that holds pixels. */
struct image images_first(const struct inputs *inputs);

/* The size for a dynamic axis that no flag sets, or a negative number unless it is the height, the
 * width or the channels of an image or of its mask. */
int64_t images_axis_size(const struct inputs *inputs, const struct input *input, size_t axis);

#endif
