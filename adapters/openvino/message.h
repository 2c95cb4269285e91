/* OpenVINO's error messages, which begin with a line for each source file that passed them on. */
#ifndef LW_OPENVINO_MESSAGE_H
#define LW_OPENVINO_MESSAGE_H

#include "worker/text.h"

/* One line, with only the cause. */
struct text message_shorten(const char *message);

#endif
