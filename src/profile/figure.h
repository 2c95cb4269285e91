#ifndef LW_PROFILE_FIGURE_H
#define LW_PROFILE_FIGURE_H

/* A figure that may be unknown: then `value` is NaN and `unknown` says why. */
struct lw_figure {
    double value;
    const char *unknown;
};

#endif
