/* A shared library, which as NVTX arranges has function tables of its own. */
#ifndef TEST_NVTX_SECOND_COPY_H
#define TEST_NVTX_SECOND_COPY_H

int second_copy_push(const char *domain, const char *name);
int second_copy_pop(void);
const void *second_copy_tables(void);

#endif
