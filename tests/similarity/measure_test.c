// The figures of docs/copying.md. The thresholds were set on tuning/, and never on held_out/.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <string.h>

#include "tests/similarity/corpus.h"

struct tally {
    unsigned renamed, renamed_found; // copies with other names, layout, comments and order
    unsigned edited, edited_found;   // those whose statements were changed too
    unsigned pairs, false_pairs;     // of independent answers, with each other or a public file
};

static const struct answer *find(const GPtrArray *answers, const char *name)
{
    for (unsigned i = 0; i < answers->len; i++)
        if (g_str_equal(((struct answer *)answers->pdata[i])->name, name))
            return answers->pdata[i];
    return NULL;
}

static const char *origin_of(const GPtrArray *answers, const char *name)
{
    return find(answers, name) ? find(answers, name)->origin : name;
}

static bool is_copy(const struct answer *answer)
{
    return !g_str_equal(answer->name, answer->origin);
}

static bool is_found(const GPtrArray *class, const GPtrArray *rows, const struct answer *copy)
{
    for (unsigned i = 0; i < rows->len; i++) {
        char **row = rows->pdata[i];
        if (g_strv_contains((const char **)row, copy->name) &&
            g_str_equal(origin_of(class, row[0]), origin_of(class, row[1])))
            return true;
    }
    return false;
}

// The false pairs go into a set, since several classes may have the same.
static void judge_class(const char *set, const GPtrArray *class, unsigned counted,
                        struct tally *tally, GHashTable *false_pairs)
{
    struct similarity_report report = answers_compare(set, class);
    g_autoptr(GPtrArray) rows = report_rows(&report);
    similarity_report_clear(&report);
    for (unsigned i = 0; i < rows->len; i++) {
        char **row = rows->pdata[i];
        const char *first = origin_of(class, row[0]), *second = origin_of(class, row[1]);
        if (!g_str_equal(first, second))
            g_hash_table_add(false_pairs, g_strdup_printf("%s and %s", first, second));
    }
    for (unsigned i = 0; i < counted; i++) {
        const struct answer *answer = class->pdata[i];
        if (!is_copy(answer))
            continue;
        bool is_renamed = strstr(answer->name, "-renamed"), found = is_found(class, rows, answer);
        *(is_renamed ? &tally->renamed : &tally->edited) += 1;
        *(is_renamed ? &tally->renamed_found : &tally->edited_found) += found;
    }
}

static void finish(const char *set, unsigned size, struct tally *tally, GHashTable *false_pairs)
{
    tally->false_pairs = g_hash_table_size(false_pairs);
    print_message("%s, classes of %u: %u of %u renamed, %u of %u edited, %u false of %u\n", set,
                  size, tally->renamed_found, tally->renamed, tally->edited_found, tally->edited,
                  tally->false_pairs, tally->pairs);
    g_autofree char **names = (char **)g_hash_table_get_keys_as_array(false_pairs, NULL);
    for (char **name = names; *name; name++)
        print_message("false: %s\n", *name);
}

struct corpus {
    const char *set;
    GPtrArray *originals, *edited, *renamed;
};

static struct corpus corpus_read(const char *part, const char *set, const char *const *more_files)
{
    struct corpus corpus = {set, answers_read(part, set), answers_new(), answers_new()};
    for (unsigned i = corpus.originals->len; i-- > 0;)
        if (is_copy(corpus.originals->pdata[i]))
            g_ptr_array_add(corpus.edited, g_ptr_array_steal_index(corpus.originals, i));
    for (; *more_files; more_files++)
        g_ptr_array_add(corpus.originals, answer_of_file(*more_files, *more_files));
    for (unsigned i = 0; i < corpus.originals->len; i++)
        g_ptr_array_add(corpus.renamed, answer_disguise(corpus.originals->pdata[i], i));

    g_autoptr(GPtrArray) public = answers_new();
    for (const char *const *name = (const char *[]){"solution", "tuned", NULL}; *name; name++) {
        g_autofree char *path = g_strdup_printf("reference/%s/%s.cu", set, *name);
        g_ptr_array_add(public, answer_of_file(*name, path));
        g_ptr_array_add(corpus.renamed, answer_disguise(public->pdata[public->len - 1], 0));
    }
    return corpus;
}

static void corpus_clear(struct corpus *corpus)
{
    g_ptr_array_unref(corpus->originals);
    g_ptr_array_unref(corpus->edited);
    g_ptr_array_unref(corpus->renamed);
}

// Each copy with its original and a bystander; and every two originals with a third.
static struct tally in_classes_of_3(const struct corpus *corpus)
{
    g_autoptr(GHashTable) false_pairs =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const GPtrArray *originals = corpus->originals;
    unsigned count = originals->len;
    struct tally tally = {.pairs = count * (count - 1) / 2};
    g_autoptr(GPtrArray) copies = g_ptr_array_new();
    g_ptr_array_extend(copies, corpus->renamed, NULL, NULL);
    g_ptr_array_extend(copies, corpus->edited, NULL, NULL);
    for (unsigned i = 0; i < copies->len; i++) {
        const struct answer *copy = copies->pdata[i], *original = find(originals, copy->origin);
        g_autoptr(GPtrArray) class = g_ptr_array_new();
        g_ptr_array_add(class, copies->pdata[i]);
        if (original)
            g_ptr_array_add(class, (void *)original);
        for (unsigned j = i; class->len < 3; j++)
            if (originals->pdata[j % count] != original)
                g_ptr_array_add(class, originals->pdata[j % count]);
        judge_class(corpus->set, class, 3, &tally, false_pairs);
    }
    for (unsigned i = 0; i < count; i++) {
        for (unsigned j = i + 1; j < count; j += 2) {
            g_autoptr(GPtrArray) class = g_ptr_array_new();
            for (unsigned k = 0; k < 3; k++)
                g_ptr_array_add(class, originals->pdata[k == 0 ? i : (j + k - 1) % count]);
            if (class->pdata[2] == class->pdata[0])
                class->pdata[2] = originals->pdata[1];
            judge_class(corpus->set, class, 3, &tally, false_pairs);
        }
    }
    finish(corpus->set, 3, &tally, false_pairs);
    return tally;
}

// All the originals, and as many of the copies at a time as fill the class.
static struct tally in_classes_of(const struct corpus *corpus, unsigned size)
{
    g_autoptr(GHashTable) false_pairs =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    unsigned count = corpus->originals->len;
    struct tally tally = {.pairs = count * (count - 1) / 2};
    g_autoptr(GPtrArray) copies = g_ptr_array_new();
    g_ptr_array_extend(copies, corpus->edited, NULL, NULL);
    g_ptr_array_extend(copies, corpus->renamed, NULL, NULL);
    for (unsigned next = 0; next < copies->len;) {
        g_autoptr(GPtrArray) class = g_ptr_array_new();
        g_ptr_array_extend(class, corpus->originals, NULL, NULL);
        for (; class->len < size; next++)
            g_ptr_array_add(class, copies->pdata[next % copies->len]);
        // Those that only fill the last class have been counted.
        judge_class(corpus->set, class, size - (next - MIN(next, copies->len)), &tally,
                    false_pairs);
    }
    finish(corpus->set, size, &tally, false_pairs);
    return tally;
}

static void measure(const char *part, const char *set, const char *const *more_files, unsigned size,
                    struct tally in_small, struct tally in_large)
{
    struct corpus corpus = corpus_read(part, set, more_files);
    struct tally got[] = {in_classes_of_3(&corpus), in_classes_of(&corpus, size)};
    corpus_clear(&corpus);
    assert_memory_equal(&got[0], &in_small, sizeof in_small);
    assert_memory_equal(&got[1], &in_large, sizeof in_large);
}

static void tuning_greyscale(G_GNUC_UNUSED void **state)
{
    measure("tuning", "greyscale", (const char *[]){NULL}, 40, (struct tally){40, 1, 0, 0, 703, 0},
            (struct tally){40, 1, 0, 0, 703, 0});
}

static void tuning_scan(G_GNUC_UNUSED void **state)
{
    measure("tuning", "scan", (const char *[]){NULL}, 40, (struct tally){38, 38, 10, 8, 630, 0},
            (struct tally){38, 38, 10, 6, 630, 0});
}

static void tuning_tonemap(G_GNUC_UNUSED void **state)
{
    measure("tuning", "tonemap", (const char *[]){NULL}, 12, (struct tally){8, 8, 3, 3, 15, 0},
            (struct tally){8, 8, 3, 3, 15, 0});
}

static void held_out_histogram(G_GNUC_UNUSED void **state)
{
    const char *more[] = {"tests/plain/histogram.cu",
                          "tests/findings/correct/histogram/generic_counters.cu",
                          "tests/findings/correct/histogram/two_halves.cu", NULL};
    measure("held_out", "histogram", more, 40, (struct tally){25, 8, 2, 1, 253, 0},
            (struct tally){25, 8, 2, 1, 253, 0});
}

static void held_out_blur(G_GNUC_UNUSED void **state)
{
    const char *more[] = {"tests/plain/blur.cu", NULL};
    measure("held_out", "blur", more, 40, (struct tally){21, 21, 5, 5, 171, 0},
            (struct tally){21, 21, 5, 5, 171, 0});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tuning_greyscale), cmocka_unit_test(tuning_scan),
        cmocka_unit_test(tuning_tonemap),   cmocka_unit_test(held_out_histogram),
        cmocka_unit_test(held_out_blur),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
