// What each takes from the random numbers is part of the format: a seed must keep its inputs.
#include "grader/declaration/distribution.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "grader/sets/elements.h"
#include "grader/support/key_file.h"
#include "grader/support/text.h"

// Those before VALUES take two numbers, and those after CHOICE none.
enum kind {
    UNIFORM,
    INTEGERS,
    ASCENDING,
    DESCENDING,
    NORMAL,
    VALUES,
    CHOICE,
    INDICES,
    BITS,
    ZEROS,
    CUSTOM,
    KIND_COUNT
};

static enum kind kind_of(const char *text)
{
    static const char *const names[KIND_COUNT] = {"uniform", "integers", "ascending", "descending",
                                                  "normal",  "values",   "choice",    "indices",
                                                  "bits",    "zeros",    "custom"};
    g_autofree char *name = g_strchomp(g_strndup(text, strcspn(text, "(")));
    enum kind kind = 0;
    while (kind < KIND_COUNT && !g_str_equal(name, names[kind]))
        kind++;
    return kind;
}

bool is_distribution(const char *text)
{
    return kind_of(text) != KIND_COUNT;
}

static bool read_numbers(const char *text, const struct variables *variables, GArray *numbers,
                         GError **error)
{
    g_autofree char *inside = text_capture("^\\w+\\s*\\((.*)\\)$", text);
    if (!inside && strchr(text, '('))
        return fail(error, EXIT_USAGE, "'%.80s' must end with a ')'.", text);
    g_auto(GStrv) parts = key_file_split(inside ? inside : "");
    for (char **part = parts; *part; part++) {
        long double number;
        if (!expression_evaluate(*part, variables, &number, error))
            return false;
        g_array_append_val(numbers, number);
    }
    return true;
}

static bool check_numbers(const char *text, enum kind kind, enum element_type type,
                          const long double *numbers, unsigned count, GError **error)
{
    if (kind < VALUES ? count != 2 : kind > CHOICE ? count > 0 : count == 0)
        return fail(error, EXIT_USAGE, "'%.80s' is not one of " DISTRIBUTION_NAMES ".", text);
    if (kind < VALUES && !(isfinite(numbers[0]) && isfinite(numbers[1])))
        return fail(error, EXIT_USAGE, "'%s' needs finite numbers.", text);
    if (kind < NORMAL && numbers[0] > numbers[1])
        return fail(error, EXIT_USAGE, "'%s' must have the lower number first.", text);
    if (kind == BITS && (element_is_real(type) || type == ELEMENT_BOOL))
        return fail(error, EXIT_USAGE, "bits is for integers, and this is a %s.",
                    element_name(type));
    for (unsigned i = 0; i < count && kind != NORMAL; i++) {
        if (!element_can_hold(type, numbers[i]) ||
            (kind == INTEGERS && numbers[i] != floorl(numbers[i])))
            return fail(
                error, EXIT_USAGE, "in '%.80s', %.20Lg is no whole number that a%s %s holds.", text,
                numbers[i], strchr("iu", *element_name(type)) ? "n" : "", element_name(type));
    }
    return true;
}

static long double draw_integer(long double low, long double high, struct random *random)
{
    if (high - low < UINT32_MAX)
        return low + random_below(random, (uint32_t)(high - low) + 1);
    return low + fmodl(random_u64(random), high - low + 1);
}

static long double draw_uniform(enum element_type type, const long double *ends,
                                struct random *random)
{
    if (!element_is_real(type))
        return draw_integer(ends[0], ends[1], random);
    // A double gets all of its digits, so that working in floats shows.
    double share = (double)(random_u64(random) >> 11) * 0x1p-53;
    return (1 - share) * (double)ends[0] + share * (double)ends[1];
}

// An integer is rounded, and drawn again while it is out of its type's range.
static long double draw_normal(enum element_type type, const long double *numbers,
                               struct random *random)
{
    enum { TRIES = 100 };
    for (int i = 0; i < TRIES; i++) {
        double value = (double)numbers[0] + (double)numbers[1] * random_normal(random);
        value = element_is_real(type) ? value : rint(value);
        if (element_can_hold(type, value))
            return value;
    }
    return 0;
}

static int compare_elements(const void *first, const void *second, void *type)
{
    long double a = element_get(*(enum element_type *)type, first, 0);
    long double b = element_get(*(enum element_type *)type, second, 0);
    return (a > b) - (a < b);
}

static int compare_reversed(const void *first, const void *second, void *type)
{
    return compare_elements(second, first, type);
}

static void store_low_bits(void *values, size_t index, size_t bytes, uint64_t bits)
{
    memcpy((char *)values + index * bytes, &bits, bytes);
}

bool distribution_draw(const char *text, const struct variables *variables, enum element_type type,
                       void *values, size_t count, struct random *random, GError **error)
{
    enum kind kind = kind_of(text);
    g_autoptr(GArray) list = g_array_new(FALSE, FALSE, sizeof(long double));
    if (!read_numbers(text, variables, list, error))
        return false;
    const long double *numbers = (long double *)(void *)list->data;
    if (!check_numbers(text, kind, type, numbers, list->len, error))
        return false;

    size_t bytes = element_bytes(type);
    for (size_t i = 0; i < count && kind < ZEROS; i++) {
        if (kind == BITS)
            store_low_bits(values, i, bytes, bytes > 4 ? random_u64(random) : random_u32(random));
        else if (kind == INDICES && !element_is_real(type))
            store_low_bits(values, i, bytes, type == ELEMENT_BOOL ? i % 2 : i);
        else
            element_set(type, values, i,
                        kind == INDICES    ? i
                        : kind == VALUES   ? numbers[i % list->len]
                        : kind == CHOICE   ? numbers[random_below(random, list->len)]
                        : kind == NORMAL   ? draw_normal(type, numbers, random)
                        : kind == INTEGERS ? draw_integer(numbers[0], numbers[1], random)
                                           : draw_uniform(type, numbers, random));
    }
    if ((kind == ASCENDING || kind == DESCENDING) && count > 0)
        qsort_r(values, count, bytes, kind == ASCENDING ? compare_elements : compare_reversed,
                &type);
    return true;
}
