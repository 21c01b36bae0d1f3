// Reading a submission, and making sense of what tools say about it.
#include "tests/grader/testing.h"

#include <unistd.h>

#include "grader/compile/definition.h"
#include "grader/compile/device.h"
#include "grader/diagnosis/places.h"
#include "grader/diagnosis/sanitizer.h"
#include "grader/support/paths.h"

static void write_text(const char *path, const char *text)
{
    assert_true(file_write(path, text, strlen(text), NULL));
}

static struct source *source_of(const char *text)
{
    write_text("own/main.cu", text);
    return source_read("own/main.cu", NULL, NULL);
}

TEST(finds_a_definition_among_comments_and_declarations)
{
    struct source *source = source_of("// void sort(int wrong) {\r\n"
                                      "void sort(unsigned *, float &, int, size_t);\r\n"
                                      "#define TEXT \"sort() {\"\r\n"
                                      "void sort(unsigned int* const d_keys, /* a, b */\r\n"
                                      "          float&low, unsigned int, const size_t n)\r\n{}");
    struct definition found = definition_find(source, "sort");
    assert_int_equal(found.line, 4);
    assert_string_equal(found.signature, "void sort(unsigned int* const d_keys, float&low, "
                                         "unsigned int, const size_t n)");
    g_autofree char *names = g_strjoinv(",", found.parameters);
    assert_string_equal(names, "d_keys,low,,n");
    assert_null(definition_find(source, "ort").file);
    definition_clear(&found);
    source_unref(source);
}

TEST(follows_includes_within_the_boundary)
{
    write_text("own/a.h", "#include \"a.h\"\n#include \"../other/b.h\"\n");
    write_text("own/unused.h", "\n");
    write_text("other/b.h", "int b;\n");
    struct source *all = source_of("#include \"a.h\"\n/*\n#include \"unused.h\"\n*/\n");
    struct source *confined = source_read("own/main.cu", "own", NULL);
    assert_int_equal(all->files->len, 3);
    assert_int_equal(confined->files->len, 2);
    assert_string_not_equal(all->digest, confined->digest);

    g_autofree char *said = g_strdup_printf("at /tmp/x/%s:3", source_main(all)->copy_path);
    g_autofree char *restored = source_restore_names(all, said);
    assert_string_equal(restored, "at own/main.cu:3");
    source_unref(all);
    source_unref(confined);
}

TEST(names_a_buffer_after_its_variable)
{
    struct source *source = source_of("checkCudaErrors(cudaMalloc((void **) &d_sums, n));\n"
                                      "cudaError_t status = cudaMalloc(\n&level[i].d_keys, n);\n"
                                      "cudaMalloc(reinterpret_cast<void **>(&d_cast), n);\n"
                                      "thrust::device_vector<int> d_vector(n);\n"
                                      "float *h_copy = (float *)malloc(n);\n"
                                      "prepare();\n");
    const char *const names[] = {"d_sums", "level[i].d_keys", NULL, "d_cast", "d_vector",
                                 "h_copy", "buffer_of_line_7"};
    struct executable executable = {.source = source};
    struct finding_record record = {.place_count = 1, .message = "{buffer:0}"};
    g_strlcpy(record.places[0].file, source_main(source)->copy_path, MAX_PATH_BYTES);
    for (unsigned i = 0; i < G_N_ELEMENTS(names); i++) {
        record.places[0].line = i + 1;
        struct finding *finding = finding_from_record(&executable, &record, NULL);
        if (names[i])
            assert_string_equal(finding->message, names[i]);
        finding_unref(finding);
    }
    source_unref(source);
}

TEST(reads_the_line_from_compute_sanitizer)
{
    struct source *source = source_of("1\n2\n3\n4\n");
    const char *const reports[] = {
        "=========     at fill(int *)+0x90 in cs344-submission.cu:3\n",
        "=========     at 0x90 in /tmp/a b/cs344-source/_/_/_/_/cs344-submission.cu:3:fill(int "
        "*)\n",
        ("=========     at atomicAdd(int *, int)+0x90 in device_atomic_functions.hpp:107\n"
         "=========         Device Frame: ns::fill(int *)+0x80 in cs344-submission.cu:3\n"),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(reports); i++)
        assert_int_equal(sanitizer_location(source, reports[i]).line, 3);
    assert_null(
        sanitizer_location(source, "=========   Host Frame: f in cs344-submission.cu:4").file);
    source_unref(source);
}

TEST(compiles_for_the_nearest_known_card)
{
    static const char codes[] = "sm_75\nsm_80\nsm_100\nsm_90\n";
    struct device known = {.capability = 90}, newer = {.capability = 130}, old = {.capability = 70};
    assert_true(device_choose_target(&known, codes));
    assert_string_equal(known.target, "arch=compute_90a,code=sm_90a");
    assert_true(device_choose_target(&newer, codes));
    assert_string_equal(newer.target, "arch=compute_100,code=compute_100");
    assert_false(device_choose_target(&old, codes));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_a_definition_among_comments_and_declarations),
        cmocka_unit_test(follows_includes_within_the_boundary),
        cmocka_unit_test(names_a_buffer_after_its_variable),
        cmocka_unit_test(reads_the_line_from_compute_sanitizer),
        cmocka_unit_test(compiles_for_the_nearest_known_card),
    };
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    if (!folder || chdir(folder) != 0)
        return 1;
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    folder_remove(folder);
    return failures;
}
