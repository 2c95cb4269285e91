/* pip puts NVIDIA's libraries in packages of their own, where the dynamic linker does not look. */
#ifndef LW_ONNXRUNTIME_PIP_LIBRARIES_H
#define LW_ONNXRUNTIME_PIP_LIBRARIES_H

#include "provider.h"

/* Loads those that the provider needs and that lie beside the runtime's own package. The provider
 * then finds them by name, and reports any that it still lacks. */
void pip_libraries_load(enum provider provider);

#endif
