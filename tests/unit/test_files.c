/* Reading saved recordings: whole, merged, cut and damaged. */
#include "support/support.h"

#include "format/layout.h"

#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

#define COPY "copy" LW_FILE_SUFFIX
#define TREE "load:1 load/request:3 load/request/lookup:30 request:6 request/lookup:60 stuck:0+1"

static void serve(void)
{
    for (int request = 0; request < 3; request++) {
        LAPWING_SCOPE("request");
        LAPWING_COUNTER("depth", request);
        for (int i = 0; i < 10; i++) {
            LAPWING_SCOPE_SAMPLED("lookup", 2);
            spend(1000 * i);
        }
    }
}

static void program(void)
{
    set_setting("LAPWING_KEEP_THREADS", "1");
    set_setting("LAPWING_MAX_DEPTH", "bad");
    {
        LAPWING_PHASE("load");
        serve();
    }
    run_thread(serve);
    run_thread(serve);
    LAPWING_BEGIN("stuck");
}

static union {
    struct lw_header header;
    uint32_t words[MEBIBYTE / sizeof(uint32_t)];
} image;
static size_t image_bytes;

static void read_image(void)
{
    glob_t found;
    assert_int_equal(glob(RECORDING "/*", 0, NULL, &found), 0);
    FILE *file = fopen(found.gl_pathv[0], "rb");
    globfree(&found);
    assert_non_null(file);
    image_bytes = fread(&image, 1, sizeof image, file);
    assert_true(feof(file));
    fclose(file);
}

static void record_image(void)
{
    record_program(program);
    read_image();
}

static void write_file(const char *path, const void *data, size_t bytes)
{
    unlink(path); /* Truncating would make some file systems flush it. */
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(data, 1, bytes, file), bytes);
    assert_int_equal(fclose(file), 0);
}

static char *print(const lapwing_profile *shown, lapwing_format format)
{
    char *text = NULL;
    size_t length;
    FILE *stream = open_memstream(&text, &length);
    lapwing_report_options options = {.size = sizeof options, .format = format};
    assert_int_equal(lapwing_profile_print(shown, stream, &options), 0);
    fclose(stream);
    return text;
}

/* Whatever opens must also print. */
static int open_and_print(const char *path)
{
    lapwing_profile *opened = NULL;
    int status = lapwing_profile_open(path, &opened);
    assert_int_equal(opened != NULL, status == 0);
    if (opened) {
        free(print(opened, LAPWING_FORMAT_TEXT));
        free(print(opened, LAPWING_FORMAT_JSON));
    }
    lapwing_profile_free(opened);
    return status;
}

static int open_image(size_t bytes)
{
    write_file(COPY, &image, bytes);
    return open_and_print(COPY);
}

static void a_saved_recording_holds_what_the_program_did(void)
{
    record_program(program);
    assert_tree(TREE);
    assert_warnings("bad_setting missing_end");
    assert_int_equal(counter("depth")->values.count, 9);
    assert_int_equal(profile()->processes[0].state, LW_PROCESS_EXITED);
    assert_contains(profile()->processes[0].command, "test_files");
}

static void the_file_and_a_capture_give_the_same_figures(void)
{
    set_setting("LAPWING_OUTPUT", RECORDING);
    program();
    char *own = print(capture(), LAPWING_FORMAT_JSON);
    char *saved = print(load(RECORDING), LAPWING_FORMAT_JSON);
    assert_string_equal(strstr(saved, "\"warnings\""), strstr(own, "\"warnings\""));
    free(own);
    free(saved);
}

static void the_processes_of_a_folder_are_merged(void)
{
    record_program(serve);
    record_program(serve);
    assert_tree("request:6 request/lookup:60");
    assert_int_equal(profile()->process_count, 2);
    assert_int_equal(scope("request").total_ns, 6 * 45000);
}

static void copies_and_other_files_in_the_folder_change_nothing(void)
{
    record_image();
    write_file(RECORDING "/" COPY, &image, image_bytes);
    write_file(RECORDING "/._" COPY, "twin", 4);
    write_file(RECORDING "/notes.txt", "notes", 5);
    assert_int_equal(mkdir(RECORDING "/folder" LW_FILE_SUFFIX, 0700), 0);
    load(RECORDING "/");
    assert_tree(TREE);
    assert_warnings("bad_setting missing_end");
}

static void a_cut_copy_does_not_hide_the_whole_file(void)
{
    record_image();
    write_file(RECORDING "/0 " COPY, &image, 2 * sizeof image.header);
    write_file(RECORDING "/z " COPY, &image, 3 * sizeof image.header);
    load(RECORDING);
    assert_tree(TREE);
    assert_warnings("bad_setting missing_end");
}

static void serve_around_a_copy(void)
{
    serve();
    read_image();
    write_file(RECORDING "/0 " COPY, &image, image_bytes);
    serve();
}

static void serve_around_a_copy_and_vanish(void)
{
    serve_around_a_copy();
    _exit(0); /* With no later anchor, only the names tell the files apart. */
}

static void an_earlier_copy_does_not_hide_a_finished_file(void)
{
    record_program(serve_around_a_copy);
    assert_tree("request:6 request/lookup:60");
}

static void an_earlier_copy_does_not_hide_an_abandoned_file(void)
{
    record_program(serve_around_a_copy_and_vanish);
    assert_tree("request:6 request/lookup:60");
}

static void an_earlier_copy_does_not_hide_a_live_file(void)
{
    set_setting("LAPWING_OUTPUT", RECORDING);
    serve_around_a_copy();
    load(RECORDING);
    assert_tree("request:6 request/lookup:60");
    assert_int_equal(profile()->processes[0].state, LW_PROCESS_RUNNING);
}

static void a_bad_file_is_named_and_the_rest_are_read(void)
{
    record_program(program);
    write_file(RECORDING "/bad" LW_FILE_SUFFIX, "some other text", 15);
    assert_int_equal(mkfifo(RECORDING "/pipe" LW_FILE_SUFFIX, 0600), 0);
    load(RECORDING);
    assert_tree(TREE);
    assert_warnings("bad_setting unreadable_file unreadable_file missing_end");
    assert_contains(warning("unreadable_file"), "bad.lapwing is not a Lapwing recording");
}

static void what_is_no_recording_is_refused(void)
{
    assert_int_equal(open_and_print("missing"), LAPWING_ERROR_NOT_FOUND);
    assert_int_equal(open_and_print(""), LAPWING_ERROR_NOT_FOUND);
    assert_int_equal(open_and_print("."), LAPWING_ERROR_NOT_FOUND);
    assert_int_equal(open_image(0), LAPWING_ERROR_FORMAT);
    assert_int_equal(open_image(4096), LAPWING_ERROR_FORMAT);
}

static void versions_and_feature_bits_are_honoured(void)
{
    record_image();
    image.header.optional_features |= 1ULL << 63;
    assert_int_equal(open_image(image_bytes), 0);
    load(COPY);
    assert_tree(TREE);
    assert_contains(warning("newer_features"), "Upgrade");
    image.header.version++;
    assert_int_equal(open_image(image_bytes), LAPWING_ERROR_VERSION);
    image.header.version--;
    image.header.required_features |= 1ULL << 63;
    assert_int_equal(open_image(image_bytes), LAPWING_ERROR_VERSION);
}

static void a_file_cut_anywhere_is_refused_or_marked(void)
{
    record_image();
    for (size_t bytes = 1; bytes < image_bytes; bytes += 1 + random_below(bytes / 16 + 100)) {
        bool has_header = bytes >= sizeof image.header;
        assert_int_equal(open_image(bytes), has_header ? 0 : LAPWING_ERROR_FORMAT);
        if (!has_header)
            continue;
        load(COPY);
        assert_contains(warning("damaged_file"), COPY " is cut short");
        assert_true(!has_scope("request") || scope("request").count <= 6);
    }
}

/* Among these are a ref to the word's own neighbourhood, which can close a cycle, and the top
 * halves of an infinity and a NaN. */
static uint32_t damaged(size_t word)
{
    const uint32_t values[] = {0,
                               1,
                               UINT32_MAX,
                               0x80000000,
                               0x7ff00000,
                               0x7fffffff,
                               (uint32_t)(word / 16 * 8 - 8 * random_below(4)),
                               image.words[word] ^ 1U << random_below(32),
                               (uint32_t)random_below(UINT32_MAX)};
    return values[random_below(LENGTH(values))];
}

/* Damage goes where there is data, or beside it. */
static size_t word_in_use(void)
{
    size_t word;
    do
        word = random_below(image_bytes / sizeof *image.words);
    while (!image.words[word]);
    return word ^ random_below(4);
}

static void damage_anywhere_is_survived(void)
{
    record_image();
    int opened = 0;
    for (int trial = 0; trial < (SANITIZED ? 400 : 1000); trial++) {
        size_t words[4];
        uint32_t saved[LENGTH(words)];
        for (size_t i = 0; i < LENGTH(words); i++) {
            words[i] = word_in_use();
            saved[i] = image.words[words[i]];
            image.words[words[i]] = damaged(words[i]);
        }
        int status = open_image(image_bytes);
        assert_true(!status || status == LAPWING_ERROR_FORMAT || status == LAPWING_ERROR_VERSION);
        opened += status == 0;
        for (size_t i = LENGTH(words); i-- > 0;)
            image.words[words[i]] = saved[i];
    }
    assert_true(opened > 200);
}

static void the_reading_calls_check_their_arguments(void)
{
    record_program(serve);
    lapwing_scope_figures figures = LAPWING_INIT(lapwing_scope_figures);
    lapwing_phase_result phase = LAPWING_INIT(lapwing_phase_result);
    const int refused[] = {lapwing_profile_capture(NULL),
                           lapwing_profile_open(NULL, NULL),
                           lapwing_profile_scope_at(NULL, 0, &figures),
                           lapwing_profile_scope_at(profile(), 0, &(lapwing_scope_figures){0}),
                           lapwing_profile_flat(profile(), NULL, &figures),
                           lapwing_profile_phase(profile(), "load", NULL),
                           lapwing_profile_print(profile(), NULL, NULL),
                           lapwing_report_print(stdout, &(lapwing_report_options){0})};
    for (size_t i = 0; i < LENGTH(refused); i++)
        assert_int_equal(refused[i], LAPWING_ERROR_ARGUMENT);
    assert_int_equal(lapwing_profile_phase(profile(), "request", &phase), LAPWING_ERROR_NOT_FOUND);
    assert_int_equal(lapwing_profile_flat(profile(), "req", &figures), LAPWING_ERROR_NOT_FOUND);
    assert_false(has_scope("lookup") || has_scope("request/request"));
    assert_string_equal(lapwing_strerror(LAPWING_ERROR_NOT_FOUND), "not found");
    assert_string_equal(lapwing_strerror(INT32_MIN), "unknown error");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BOTH_CLOCKS_TEST(a_saved_recording_holds_what_the_program_did),
        FAKE_CLOCK_TEST(the_file_and_a_capture_give_the_same_figures),
        FAKE_CLOCK_TEST(the_processes_of_a_folder_are_merged),
        FAKE_CLOCK_TEST(copies_and_other_files_in_the_folder_change_nothing),
        FAKE_CLOCK_TEST(a_cut_copy_does_not_hide_the_whole_file),
        FAKE_CLOCK_TEST(an_earlier_copy_does_not_hide_a_finished_file),
        FAKE_CLOCK_TEST(an_earlier_copy_does_not_hide_an_abandoned_file),
        FAKE_CLOCK_TEST(an_earlier_copy_does_not_hide_a_live_file),
        FAKE_CLOCK_TEST(a_bad_file_is_named_and_the_rest_are_read),
        FAKE_CLOCK_TEST(what_is_no_recording_is_refused),
        FAKE_CLOCK_TEST(versions_and_feature_bits_are_honoured),
        FAKE_CLOCK_TEST(a_file_cut_anywhere_is_refused_or_marked),
        BOTH_CLOCKS_TEST(damage_anywhere_is_survived),
        FAKE_CLOCK_TEST(the_reading_calls_check_their_arguments),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
