#include "record/shelter.h"

#include <errno.h>
#include <pthread.h>

void lw_shelter_begin(struct lw_shelter *shelter)
{
    *shelter = (struct lw_shelter){0};
    lw_signals_hold(&shelter->mask);
    shelter->cursor = lw_enter();
    shelter->saved_errno = errno;
    /* A lock's holder may open files, and must not be cancelled there. */
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &shelter->cancel_state);
}

void lw_shelter_end(const struct lw_shelter *shelter)
{
    int replaced;
    pthread_setcancelstate(shelter->cancel_state, &replaced);
    errno = shelter->saved_errno;
    lw_move(shelter->cursor);
    lw_signals_release(&shelter->mask);
}
