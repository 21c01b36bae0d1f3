#include "grader/own_input/given_arrays.h"

#include <stdlib.h>
#include <string.h>

#include "grader/sets/elements.h"
#include "grader/support/text.h"

static bool store(const char *name, struct array *array, size_t index, long double value,
                  GError **error)
{
    if (!element_can_hold(array->type, value))
        return fail(error, EXIT_USAGE, "%s holds values of the type %s, which %.20Lg is not.", name,
                    element_name(array->type), value);
    element_set(array->type, array->values, index, value);
    return true;
}

static bool read_file(const char *name, const char *path, struct array *array, GError **error)
{
    struct array file;
    if (!npy_read(path, &file, error))
        return false;
    enum element_type type = array->type;
    *array = file;
    if (type == file.type && type != ELEMENT_BOOL)
        return true;
    g_autofree void *values = file.values;
    array->type = type;
    array->values = g_malloc_n(MAX(file.count, 1), element_bytes(type));
    for (size_t i = 0; i < file.count; i++)
        if (!store(name, array, i, element_get(file.type, values, i), error))
            return false;
    return true;
}

static bool read_number(const char *name, const char *word, struct array *array, GError **error)
{
    char *end;
    long double value = strtold(word, &end);
    bool is_true = g_ascii_strcasecmp(word, "true") == 0;
    if (*end && !is_true && g_ascii_strcasecmp(word, "false") != 0)
        return fail(error, EXIT_USAGE, "in %s, '%.80s' is neither a number nor a .npy file.", name,
                    word);
    return store(name, array, array->count++, *end ? is_true : value, error);
}

// Brackets, as Python prints them, part rows too.
static bool read_list(const char *name, const char *text, struct array *array, GError **error)
{
    array->values = g_malloc_n(strlen(text) + 1, element_bytes(array->type));
    g_auto(GStrv) rows = g_strsplit_set(text, ";]", -1);
    size_t columns = 0;
    for (char **row = rows; *row; row++) {
        size_t start = array->count;
        g_auto(GStrv) words = g_strsplit_set(*row, "[, \t\r\n", -1);
        for (char **word = words; *word; word++)
            if (**word && !read_number(name, *word, array, error))
                return false;
        columns = columns ? columns : array->count;
        if (array->count != start && array->count - start != columns)
            return fail(error, EXIT_USAGE, "the rows of %s are not all of one length.", name);
    }
    array->rank = columns == array->count ? 1 : 2;
    array->shape[0] = array->count / MAX(columns, 1);
    array->shape[array->rank - 1] = columns;
    return true;
}

// The last dimension holds the channels, of one pixel or of a whole row.
static bool join_channels(const char *name, struct array *array, GError **error)
{
    size_t *last = &array->shape[MAX(array->rank, 1) - 1];
    if (array->rank == 0 || *last % 4 != 0 || (array->rank > 2 && *last != 4))
        return fail(error, EXIT_USAGE,
                    "%s needs four values for each pixel: red, green, blue and alpha.", name);
    array->type = ELEMENT_RGBA;
    array->count /= 4;
    *last /= 4;
    array->rank -= array->rank > 2;
    return true;
}

bool given_array_read(const char *name, const char *text, enum element_type type,
                      struct array *array, GError **error)
{
    *array = (struct array){.type = type == ELEMENT_RGBA ? ELEMENT_U8 : type};
    bool is_read =
        (text_matches("(?i)\\.np[yz]$", text) ? read_file : read_list)(name, text, array, error) &&
        (array->count > 0 || fail(error, EXIT_USAGE, "%s has no values.", name)) &&
        (type != ELEMENT_RGBA || join_channels(name, array, error));
    if (!is_read)
        g_clear_pointer(&array->values, g_free);
    return is_read;
}
