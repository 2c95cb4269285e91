/* Each launcher names its folder in the next free one of these settings. A process that records
 * elsewhere, as under a nested `lapwing run`, links its file into all of them. */
#ifndef LW_RECORD_ENCLOSING_H
#define LW_RECORD_ENCLOSING_H

static const char *const lw_enclosing_settings[] = {
    "LAPWING_ENCLOSING_1", "LAPWING_ENCLOSING_2", "LAPWING_ENCLOSING_3", "LAPWING_ENCLOSING_4",
    "LAPWING_ENCLOSING_5", "LAPWING_ENCLOSING_6", "LAPWING_ENCLOSING_7", "LAPWING_ENCLOSING_8"};

#define LW_ENCLOSING_RUNS (sizeof lw_enclosing_settings / sizeof *lw_enclosing_settings)

#endif
