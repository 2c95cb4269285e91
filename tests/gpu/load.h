/* Known work on CUDA's device 0: real in load.cu, and make-believe in standin_load.c.
 * A call that fails says why and exits. */
#ifndef LOAD_H
#define LOAD_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

int load_device_count(void);
void load_device_uuid(int device, unsigned char uuid[16]);

/* Gives the calling thread a context, and runs a first kernel in it. */
void load_begin(void);

void load_allocate(size_t bytes);

/* Launches a kernel that spins for that long, and returns at once. */
void load_spin(double seconds);
void load_wait(void);

#ifdef __cplusplus
}
#endif

#endif
