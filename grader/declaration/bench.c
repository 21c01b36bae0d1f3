// Reads [bench] and [baselines]: what `cs344 bench` times, and beside what.
#include <string.h>

#include "grader/declaration/reader.h"
#include "grader/support/text.h"

static const char *read_entry_point(struct reader *reader, const char *name)
{
    if (name && !declaration_find_entry(reader->declaration, name))
        key_file_fail(&reader->file, "there is no entry point '%s'.", name);
    return g_intern_string(name);
}

static const struct test_case *find_case(const struct reader *reader, const char *name)
{
    for (const struct test_case *known = reader->set->cases; known->name; known++)
        if (g_strcmp0(known->name, name) == 0)
            return known;
    return NULL;
}

static void read_flops(struct reader *reader, const char *text, const struct test_case *test_case,
                       struct benchmark *benchmark)
{
    long double flops = 0;
    if (!expression_evaluate(text, &test_case->declared->variables, &flops, NULL) ||
        !(flops > 0 && flops < 1e30))
        key_file_fail(&reader->file, "'%s' is no number of flops for this case.", text);
    benchmark->flops = (double)flops;
    if (!reader->declaration->flops)
        reader->declaration->flops = g_intern_string(text);
}

// "scale your_median = passes 3, aim 5 x CUB"
static void read_benchmark(struct reader *reader, const char *key, struct benchmark *benchmark)
{
    g_autofree char *value = key_file_value(&reader->file, key);
    g_auto(GStrv) words = g_strsplit(key, " ", 2);
    g_auto(GStrv) parts = key_file_split(value ? value : "");
    benchmark->case_name = g_intern_string(words[0]);
    benchmark->entry_point = read_entry_point(reader, words[1]);
    reader->declaration->times_each_entry |= words[1] != NULL;
    const struct test_case *known = find_case(reader, words[0]);
    if (!known) {
        key_file_fail(&reader->file, "there is no case '%s'.", words[0]);
        return;
    }

    for (char **part = parts; *part; part++) {
        const char *rival = intern_and_free(text_capture("^aim +[\\d.]+ +x +(.+)$", *part));
        const char *on_tensor_cores = after_word(*part, "tensor flops");
        const char *flops = on_tensor_cores ? on_tensor_cores : after_word(*part, "flops");
        if (flops) {
            read_flops(reader, flops, known, benchmark);
            benchmark->is_for_tensor_cores = on_tensor_cores != NULL;
        } else if (rival) {
            benchmark->speedup = g_ascii_strtod(after_word(*part, "aim"), NULL);
            benchmark->rival = rival;
        } else if (text_matches("^passes +\\d\\d?$", *part)) {
            benchmark->passes = (unsigned)g_ascii_strtoull(after_word(*part, "passes"), NULL, 10);
        } else {
            key_file_fail(
                &reader->file,
                "a benchmark has passes N, flops N, tensor flops N and aim X x ROW, not '%s'.",
                *part);
        }
    }
}

// "NPP = npp.cu, only your_mean_stddev"
static void read_baseline(struct reader *reader, const char *key, struct baseline *baseline)
{
    g_autofree char *value = key_file_value(&reader->file, key);
    if (!value || !text_matches("^[\\w.-]+\\.(cu|py)( *, *only +\\w+)?$", value)) {
        key_file_fail(&reader->file,
                      "a baseline is FILE.cu or FILE.py, and may add only ENTRY or only CASE.");
        return;
    }
    g_auto(GStrv) parts = key_file_split(value);
    const char *only = parts[1] ? after_word(parts[1], "only") : NULL;
    *baseline =
        (struct baseline){intern_and_free(text_printable(key)), .file = g_intern_string(parts[0])};
    if (find_case(reader, only) && !declaration_find_entry(reader->declaration, only))
        baseline->case_name = g_intern_string(only);
    else
        baseline->entry_point = read_entry_point(reader, only);
}

void read_bench(struct reader *reader)
{
    g_auto(GStrv) cases = key_file_enter(&reader->file, "bench", NULL);
    struct benchmark *benchmarks = g_new0(struct benchmark, g_strv_length(cases) + 1);
    reader->set->benchmarks = benchmarks;
    for (char **key = cases; *key; key++)
        read_benchmark(reader, *key, benchmarks++);

    g_auto(GStrv) labels = key_file_enter(&reader->file, "baselines", NULL);
    struct baseline *baselines = g_new0(struct baseline, g_strv_length(labels) + 1);
    reader->set->baselines = baselines;
    for (char **key = labels; *key; key++)
        read_baseline(reader, *key, baselines++);
}
