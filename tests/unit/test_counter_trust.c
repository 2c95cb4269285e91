/* Which machines' cycle counters are used. */
#include "support/support.h"

#include "os/linux/counter_trust.h"

enum {
    INVARIANT = 1,
    FINE_TIMERS = 2,
    USER_SPACE = 4,
    ALL = 7
};

static const struct {
    const char *what, *current, *available;
    unsigned facts;
    bool is_sound;
} machines[] = {
    {"the kernel's own choice", "tsc\n", "", 0, true},
    {"KVM before Linux preferred the counter", "kvm-clock\n", "kvm-clock tsc acpi_pm \n", ALL,
     true},
    {"kvm-clock chosen at boot", "kvm-clock\n", "tsc kvm-clock \n", ALL, true},
    {"Xen", "xen\n", "xen tsc hpet acpi_pm \n", ALL, true},
    {"Hyper-V", "hyperv_clocksource_tsc_page\n", "hyperv_clocksource_tsc_page tsc \n", ALL, true},
    {"a rate that may change", "kvm-clock\n", "kvm-clock tsc \n", ALL & ~INVARIANT, false},
    {"counters that may differ", "kvm-clock\n", "kvm-clock tsc \n", ALL & ~USER_SPACE, false},
    {"a list that hides nothing", "kvm-clock\n", "kvm-clock tsc \n", ALL & ~FINE_TIMERS, false},
    {"an unstable counter", "kvm-clock\n", "kvm-clock hpet acpi_pm \n", ALL, false},
    {"a counter still on trial", "kvm-clock\n", "kvm-clock tsc-early \n", ALL, false},
    {"early in the boot", "tsc-early\n", "tsc-early \n", ALL, false},
    {"Hyper-V with an unstable counter", "hyperv_clocksource_tsc_page\n",
     "hyperv_clocksource_tsc_page acpi_pm \n", ALL, false},
    {"Hyper-V's register", "hyperv_clocksource_msr\n", "tsc hyperv_clocksource_msr \n", ALL, false},
    {"another timer chosen at boot", "hpet\n", "tsc hpet acpi_pm \n", ALL, false},
    {"a name that only ends alike", "kvm-clock\n", "kvm-clock art_tsc \n", ALL, false},
    {"a list that was cut", "kvm-clock\n", "kvm-clock tsc", ALL, false},
    {"no list", "kvm-clock\n", "", ALL, false},
    {"no sysfs", "", "", ALL, false},
};

static void only_a_counter_that_is_shown_to_be_sound_is_used(void)
{
    for (size_t i = 0; i < LENGTH(machines); i++) {
        struct lw_tsc_evidence evidence = {.current_source = machines[i].current,
                                           .available_sources = machines[i].available,
                                           .is_invariant = machines[i].facts & INVARIANT,
                                           .has_fine_timers = machines[i].facts & FINE_TIMERS,
                                           .is_read_in_user_space = machines[i].facts & USER_SPACE};
        if (lw_tsc_is_sound(evidence) != machines[i].is_sound)
            fail_msg("%s", machines[i].what);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        REAL_CLOCK_TEST(only_a_counter_that_is_shown_to_be_sound_is_used),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
