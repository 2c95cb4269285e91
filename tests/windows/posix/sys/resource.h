/* What the tests use of this header is in stand_ins.h. */
