#include "recording.h"

#include "case.h"

#include <lapwing/lapwing.h>

#include <err.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

const char *bench_recording_folder(void)
{
    const char *folder = getenv("LAPWING_OUTPUT");
    if (!folder)
        errx(BENCH_FAILED, "LAPWING_OUTPUT is not set");
    return folder;
}

size_t bench_recording_bytes(void)
{
    char pattern[FILENAME_MAX];
    snprintf(pattern, sizeof pattern, "%s/*.lapwing", bench_recording_folder());
    glob_t files;
    if (glob(pattern, 0, NULL, &files) != 0)
        return 0;
    size_t bytes = 0;
    struct stat status;
    for (size_t i = 0; i < files.gl_pathc; i++)
        if (stat(files.gl_pathv[i], &status) == 0)
            bytes += (size_t)status.st_size;
    globfree(&files);
    return bytes;
}

static lapwing_profile *open_profile(void)
{
    lapwing_profile *profile;
    int error = lapwing_profile_open(bench_recording_folder(), &profile);
    if (error)
        errx(BENCH_FAILED, "cannot read the recording: %s", lapwing_strerror(error));
    return profile;
}

struct bench_recorded bench_read_recording(void)
{
    lapwing_profile *profile = open_profile();
    struct bench_recorded recorded = {0};
    lapwing_scope_figures figures = LAPWING_INIT(lapwing_scope_figures);
    for (; lapwing_profile_scope_at(profile, recorded.paths, &figures) == 0; recorded.paths++)
        recorded.calls += figures.count;
    lapwing_stat_figures stat = LAPWING_INIT(lapwing_stat_figures);
    if (lapwing_profile_stat(profile, "bench", "stat", &stat) == 0)
        recorded.calls += stat.count;
    lapwing_profile_free(profile);
    return recorded;
}

bool bench_recording_used_counter(void)
{
    lapwing_profile *profile = open_profile();
    lapwing_report_options options = LAPWING_INIT(lapwing_report_options);
    options.format = LAPWING_FORMAT_JSON;
    char *json = NULL;
    size_t length;
    FILE *stream = open_memstream(&json, &length);
    if (!stream || lapwing_profile_print(profile, stream, &options) != 0 || fclose(stream) != 0)
        errx(BENCH_FAILED, "cannot print the recording");
    bool used_counter = strstr(json, "\"tsc\"") || strstr(json, "\"cntvct\"");
    free(json);
    lapwing_profile_free(profile);
    return used_counter;
}
