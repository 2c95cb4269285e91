/* The parts of the man page and the completions that come from the tables of options. Each prints,
 * on standard output, what replaces one line of a template. */
#ifndef LW_PACKAGING_GENERATE_H
#define LW_PACKAGING_GENERATE_H

void man_print_main(void);
void man_print_subcommands(void);

void bash_print_subcommands(void);
void bash_print_flags(void);
void bash_print_values(void);

void zsh_print_subcommands(void);
void zsh_print_flags(void);

void fish_print_run_options(void);
void fish_print_flags(void);

#endif
