// A magic word, a version, the length of the header, a Python dictionary as text, and the values.
#include "grader/own_input/npy.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "grader/sets/elements.h"
#include "grader/support/paths.h"
#include "grader/support/text.h"

#define MAGIC "\x93NUMPY"

enum { VERSION_AT = 6, LENGTH_AT = 8, HEADER_ALIGNMENT = 64, MAX_FILE_MIB = 1024 };

static const char *const codes[ELEMENT_TYPE_COUNT] = {
    [ELEMENT_BOOL] = "b1", [ELEMENT_I8] = "i1",  [ELEMENT_U8] = "u1",  [ELEMENT_I16] = "i2",
    [ELEMENT_U16] = "u2",  [ELEMENT_I32] = "i4", [ELEMENT_U32] = "u4", [ELEMENT_I64] = "i8",
    [ELEMENT_U64] = "u8",  [ELEMENT_F16] = "f2", [ELEMENT_F32] = "f4", [ELEMENT_F64] = "f8"};

// Each returns what is wrong, or NULL.

static const char *read_header(const char *header, struct array *array)
{
    g_autofree char *code = text_capture("'descr': *'[<>|=]?(\\w+)'", header);
    g_autofree char *shape = text_capture("'shape': *\\(([\\dL, ]*)\\)", header);
    for (array->type = 0; array->type < ELEMENT_TYPE_COUNT; array->type++)
        if (code && g_strcmp0(code, codes[array->type]) == 0)
            break;
    if (!shape)
        return "its header is damaged";
    if (array->type == ELEMENT_TYPE_COUNT)
        return "it holds something else than booleans, integers or floats of up to 64 bits";

    double count = 1;
    g_auto(GStrv) sides = g_strsplit(shape, ",", -1);
    for (char **side = sides; *side && *g_strstrip(*side); side++) {
        if (array->rank == MAX_NPY_DIMENSIONS)
            return "it has more than 5 dimensions";
        array->shape[array->rank] = g_ascii_strtoull(*side, NULL, 10);
        count *= (double)array->shape[array->rank++];
    }
    array->count = (size_t)MIN(count, 0x1p50);
    return NULL;
}

// Where element `index` lies in a file whose first dimension varies fastest.
static size_t place_in_fortran_order(const struct array *array, size_t index)
{
    size_t place = 0;
    for (unsigned d = array->rank; d-- > 0; index /= array->shape[d])
        place = place * array->shape[d] + index % array->shape[d];
    return place;
}

static const char *read_contents(const char *file, size_t length, struct array *array)
{
    if (length >= 2 && memcmp(file, "PK", 2) == 0)
        return "it is an .npz archive. Save one array with numpy.save()";
    if (length < LENGTH_AT + sizeof(uint32_t) || memcmp(file, MAGIC, strlen(MAGIC)) != 0)
        return "it is no .npy file, such as numpy.save() writes";
    uint32_t header_bytes = 0;
    size_t start = LENGTH_AT + (file[VERSION_AT] == 1 ? sizeof(uint16_t) : sizeof(uint32_t));
    memcpy(&header_bytes, file + LENGTH_AT, start - LENGTH_AT);
    if (header_bytes > length - start)
        return "it is cut short";
    g_autofree char *header = g_strndup(file + start, header_bytes);
    const char *problem = read_header(header, array);
    if (problem)
        return problem;
    size_t bytes = element_bytes(array->type);
    start += header_bytes;
    if (array->count * bytes > length - start)
        return "it is cut short";

    bool is_fortran = text_matches("'fortran_order': *True", header);
    size_t swap = text_matches("'descr': *'>", header) ? bytes - 1 : 0;
    char *values = array->values = g_malloc(MAX(array->count * bytes, 1));
    for (size_t i = 0; i < array->count; i++) {
        const char *from =
            file + start + bytes * (is_fortran ? place_in_fortran_order(array, i) : i);
        for (size_t b = 0; b < bytes; b++)
            values[i * bytes + b] = from[b ^ swap];
    }
    return NULL;
}

bool npy_read(const char *path, struct array *array, GError **error)
{
    *array = (struct array){0};
    struct stat status;
    const char *problem = stat(path, &status) != 0              ? g_strerror(errno)
                          : !S_ISREG(status.st_mode)            ? "it is not an ordinary file"
                          : status.st_size > MAX_FILE_MIB << 20 ? "it is larger than 1 GiB"
                                                                : NULL;
    g_autoptr(GError) unread = NULL;
    g_autofree char *file = NULL;
    size_t length = 0;
    if (!problem)
        problem = g_file_get_contents(path, &file, &length, &unread)
                      ? read_contents(file, length, array)
                      : unread->message;
    return !problem || fail(error, EXIT_USAGE, "cannot read %s: %s.", path, problem);
}

bool npy_write(const char *path, const struct array *array, GError **error)
{
    enum element_type type = array->type == ELEMENT_BF16 ? ELEMENT_F32 : array->type;
    g_autoptr(GString) file = g_string_new_len(MAGIC "\1\0\0\0", LENGTH_AT + sizeof(uint16_t));
    size_t start = file->len;
    g_string_append_printf(file, "{'descr': '%c%s', 'fortran_order': False, 'shape': (",
                           element_bytes(type) == 1 ? '|' : '<', codes[type]);
    for (unsigned d = 0; d < array->rank; d++)
        g_string_append_printf(file, "%zu,", array->shape[d]);
    g_string_append(file, "), }");
    while ((file->len + 1) % HEADER_ALIGNMENT != 0)
        g_string_append_c(file, ' ');
    g_string_append_c(file, '\n');
    memcpy(file->str + LENGTH_AT, &(uint16_t){(uint16_t)(file->len - start)}, sizeof(uint16_t));

    start = file->len;
    g_string_set_size(file, start + array->count * element_bytes(type));
    if (type == array->type)
        memcpy(file->str + start, array->values, file->len - start);
    for (size_t i = 0; i < array->count && type != array->type; i++)
        element_set(type, file->str + start, i, element_get(array->type, array->values, i));
    return file_write(path, file->str, file->len, error);
}
