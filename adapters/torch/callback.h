/* Turns PyTorch's records, such as its operators, into scopes and parts of a step. */
#ifndef LW_TORCH_CALLBACK_H
#define LW_TORCH_CALLBACK_H

/* From now on, on every thread. */
void callback_add(void);

#endif
