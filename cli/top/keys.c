#include "cli/top/keys.h"

#include "base/utf8.h"

#include <string.h>

enum {
    CONTROL_U = 21,
    ESCAPE = 27,
    DELETE = 127
};

static void scroll(struct top_screen *screen, bool down, size_t rows)
{
    if (screen->view == TOP_ALL && down)
        screen->view = TOP_SCOPES;
    else if (down)
        screen->first_row += rows;
    else
        screen->first_row -= rows < screen->first_row ? rows : screen->first_row;
}

/* Takes what follows "ESC [" or "ESC O", and returns the sequence's end. */
static const char *apply_sequence(struct top_screen *screen, const char *at)
{
    const char *last = at + strspn(at, "0123456789;");
    char key = *(*last == '~' ? at : last);
    if (key == 'A' || key == 'B')
        scroll(screen, key == 'B', 1);
    else if (key == '5' || key == '6')
        scroll(screen, key == '6', screen->height / 2 + 1);
    else if (key && strchr("H1F4", key))
        scroll(screen, key == 'F' || key == '4', UINT32_MAX);
    return last + (*last != '\0');
}

static void type(struct top_screen *screen, char key)
{
    size_t length = strlen(screen->filter);
    if (key == '\n' || key == '\r') {
        screen->is_typing = false;
    } else if (key == DELETE || key == '\b') {
        while (length && lw_utf8_continues(screen->filter[--length])) {
        }
    } else if (key == CONTROL_U) {
        length = 0;
    } else if ((unsigned char)key >= ' ' && length + 1 < sizeof screen->filter) {
        screen->filter[length++] = key;
    }
    screen->filter[length] = '\0';
    screen->first_row = 0;
}

static void command(struct top_screen *screen, char key)
{
    if (key == 's' || key == 'S')
        screen->order = (screen->order + (key == 's' ? 1 : TOP_ORDERS - 1)) % TOP_ORDERS;
    else if (key == '\t')
        screen->view = (screen->view + 1) % TOP_VIEWS;
    else if (key == 'j' || key == 'k')
        scroll(screen, key == 'j', 1);
    screen->is_typing = key == '/';
    screen->is_paused ^= key == ' ';
    if (!screen->has_samples && (screen->view == TOP_FUNCTIONS || screen->view == TOP_STACKS))
        screen->view++;
    if (key == 's' || key == 'S' || key == '\t')
        screen->first_row = 0;
}

bool top_keys_apply(struct top_screen *screen, const char *keys)
{
    while (*keys) {
        char key = *keys++;
        if (key == ESCAPE && (*keys == '[' || *keys == 'O')) {
            keys = apply_sequence(screen, keys + 1);
        } else if (key == ESCAPE) {
            screen->filter[0] = '\0';
            screen->is_typing = false;
        } else if (screen->is_typing) {
            type(screen, key);
        } else if (key == 'q' || key == 'Q') {
            return false;
        } else {
            command(screen, key);
        }
    }
    return true;
}
