/* A monitor's tick finds every cache cold, so it costs by the pages and lines that it touches. */
#ifndef LW_OS_EACH_TICK_H
#define LW_OS_EACH_TICK_H

/* For the functions that every tick runs. The linker puts them side by side. */
#define LW_EACH_TICK __attribute__((hot))

#endif
