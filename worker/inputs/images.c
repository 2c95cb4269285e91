#include "worker/inputs/images.h"

#include "worker/inputs/names.h"

enum {
    COLOURS = 3,
    LATENT_CHANNELS = 4,
    LATENT_SIDE = 64 /* That of Stable Diffusion's picture of 512 pixels. */
};

#define IMAGE_WORDS "image images img imgs im pixel pixels picture photo"
#define HEIGHT_WORDS "height h rows"
#define WIDTH_WORDS "width w cols columns"

static bool is_dynamic(const struct input *input, size_t axis)
{
    return input->declared.sizes[axis] < 0;
}

static bool is_called(const struct input *input, size_t axis, const char *words)
{
    return is_dynamic(input, axis) && name_has_word(input->symbols[axis], words);
}

/* Whether nothing in the model says that the axis is something else. */
static bool may_be(const struct input *input, size_t axis, const char *words)
{
    if (!is_dynamic(input, axis))
        return input->declared.sizes[axis] > LATENT_CHANNELS;
    return is_called(input, axis, words) || !name_is_useful(input->symbols[axis]);
}

static bool has_named_sides(const struct input *input, size_t height)
{
    return is_called(input, height, HEIGHT_WORDS) && is_called(input, height + 1, WIDTH_WORDS);
}

/* Some exporters put the width first. */
static bool may_be_sides(const struct input *input, size_t height)
{
    return may_be(input, height, HEIGHT_WORDS " " WIDTH_WORDS) &&
           may_be(input, height + 1, HEIGHT_WORDS " " WIDTH_WORDS);
}

/* How well the input fits a layout: 0 if it does not. */
static int fit(const struct input *input, size_t height, size_t channels)
{
    int64_t count = input->declared.sizes[channels];
    bool both_dynamic = is_dynamic(input, height) && is_dynamic(input, height + 1);
    bool says_so = name_has_word(input->name, IMAGE_WORDS) || input->element->bits == 8;
    size_t rank = input->declared.rank;
    if (has_named_sides(input, height))
        return 5;
    if (count == COLOURS && rank == 4 && both_dynamic)
        return 4;
    /* Without a batch of images, the same shapes are also those of sequences and of points. */
    if (!may_be_sides(input, height) ||
        (rank != 4 && !says_so && !(rank == 3 && channels == 0 && count == COLOURS)))
        return 0;
    if (count == COLOURS)
        return 3;
    if (count == 1 || count == LATENT_CHANNELS)
        return both_dynamic || says_so || is_called(input, height + 1, WIDTH_WORDS) ? 2 : 0;
    bool both_fixed = !is_dynamic(input, height) && !is_dynamic(input, height + 1);
    return count < 0 && (both_dynamic || both_fixed) &&
           may_be(input, channels, "c channel channels");
}

static bool has_timestep(const struct inputs *inputs)
{
    for (size_t i = 0; i < inputs->count; i++)
        if (name_has_word(inputs->items[i].name, "timestep timesteps"))
            return true;
    return false;
}

static bool is_latent(const struct inputs *inputs, const struct input *input, size_t channels)
{
    int64_t count = input->declared.sizes[channels];
    if (count > LATENT_CHANNELS || name_has_word(input->name, "latent latents"))
        return true;
    return (count < 0 || count == LATENT_CHANNELS) && !name_has_word(input->name, IMAGE_WORDS) &&
           has_timestep(inputs);
}

static struct image image_of(const struct inputs *inputs, const struct input *input)
{
    size_t rank = input->declared.rank;
    if (!input->element || input->element->kind == ELEMENT_STRING || rank < 2 ||
        name_is_past(input) || name_is_mask(input))
        return (struct image){0};
    if (rank == 2 || (rank == 3 && has_named_sides(input, 1) && is_dynamic(input, 0) &&
                      !is_called(input, 0, "c channel channels")))
        return (struct image){has_named_sides(input, rank - 2) ? input : NULL, rank - 2, SIZE_MAX,
                              false};
    if (input->element->kind != ELEMENT_REAL && input->element->bits == 64)
        return (struct image){0};
    int first = fit(input, rank - 2, rank - 3), last = fit(input, rank - 3, rank - 1);
    if (!first && !last)
        return (struct image){0};
    /* Bytes come straight from a decoder, which puts the channels last. */
    bool is_last = last > first || (last == first && input->element->bits == 8);
    size_t channels = is_last ? rank - 1 : rank - 3;
    return (struct image){input, is_last ? rank - 3 : rank - 2, channels,
                          is_latent(inputs, input, channels)};
}

static struct image first_of_kind(const struct inputs *inputs, bool latent)
{
    for (size_t i = 0; i < inputs->count; i++) {
        struct image image = image_of(inputs, &inputs->items[i]);
        if (image.input && image.is_latent == latent)
            return image;
    }
    return (struct image){0};
}

struct image images_first(const struct inputs *inputs)
{
    return first_of_kind(inputs, false);
}

/* That of the first image of the kind, where the model or a flag sets it. Negative if there is
 * no such image. */
static int64_t side_size(const struct inputs *inputs, bool latent, size_t side)
{
    struct image image = first_of_kind(inputs, latent);
    if (!image.input)
        return -1;
    size_t axis = image.height + side;
    if (image.input->shape_given)
        return image.input->shape.sizes[axis];
    if (!is_dynamic(image.input, axis))
        return image.input->declared.sizes[axis];
    const struct worker_setting *dim =
        worker_setting_find(inputs->settings, WORKER_SETTING_DIM, image.input->symbols[axis]);
    return dim ? dim->parsed.size : latent ? LATENT_SIDE : IMAGE_USUAL_SIDE;
}

static int64_t mask_axis_size(const struct inputs *inputs, const struct input *mask, size_t axis)
{
    size_t rank = mask->declared.rank;
    if (rank < 3 || name_has_word(mask->name, "attention attn causal"))
        return -1;
    size_t height = rank - (rank > 3 && mask->declared.sizes[rank - 1] == 1 ? 3 : 2);
    if (axis < height || axis > height + 1 || !may_be_sides(mask, height))
        return -1;
    return side_size(inputs, !images_first(inputs).input, axis - height);
}

int64_t images_axis_size(const struct inputs *inputs, const struct input *input, size_t axis)
{
    if (name_is_mask(input))
        return mask_axis_size(inputs, input, axis);
    struct image image = image_of(inputs, input);
    if (!image.input)
        return -1;
    if (axis == image.channels)
        return image.is_latent ? LATENT_CHANNELS : COLOURS;
    if (axis != image.height && axis != image.height + 1)
        return -1;
    return side_size(inputs, image.is_latent, axis - image.height);
}
