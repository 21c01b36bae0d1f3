#include "grader/declaration/signature.h"

#include <string.h>

#include "grader/support/key_file.h"
#include "grader/support/text.h"

static const struct {
    const char *spellings; // each between bars
    enum element_type type;
} types[] = {
    {"|bool|", ELEMENT_BOOL},
    {"|char|signed char|int8_t|", ELEMENT_I8},
    {"|unsigned char|uint8_t|", ELEMENT_U8},
    {"|short|short int|int16_t|", ELEMENT_I16},
    {"|unsigned short|unsigned short int|uint16_t|", ELEMENT_U16},
    {"|int|signed|signed int|int32_t|", ELEMENT_I32},
    {"|unsigned|unsigned int|uint32_t|", ELEMENT_U32},
    {"|long|long int|long long|long long int|int64_t|ptrdiff_t|", ELEMENT_I64},
    {"|unsigned long|unsigned long int|unsigned long long|unsigned long long int|uint64_t|size_t|",
     ELEMENT_U64},
    {"|half|__half|", ELEMENT_F16},
    {"|__nv_bfloat16|nv_bfloat16|", ELEMENT_BF16},
    {"|float|", ELEMENT_F32},
    {"|double|", ELEMENT_F64},
    {"|uchar4|", ELEMENT_RGBA},
};

// `text` is a type with its qualifiers and stars, and no name.
static bool parse_type(struct parameter *parameter, const char *text, GError **error)
{
    static const char *const qualifiers[] = {"const",        "volatile",   "std",
                                             "__restrict__", "__restrict", NULL};
    g_auto(GStrv) words = g_strsplit_set(text, " \t*&:", -1);
    g_autoptr(GString) spelling = g_string_new(NULL);
    for (char **word = words; *word; word++)
        if (**word && !g_strv_contains(qualifiers, *word))
            g_string_append_printf(spelling, "%s%s", spelling->len ? " " : "", *word);
    const char *mark = strpbrk(text, "*&"), *qualifier = strstr(text, "const");
    parameter->spelling = g_intern_string(spelling->str);
    parameter->passing = !mark ? BY_VALUE : *mark == '*' ? BY_POINTER : BY_REFERENCE;
    parameter->is_const = mark && qualifier && qualifier < mark;
    if (mark && strpbrk(mark + 1, "*&"))
        return fail(error, EXIT_USAGE,
                    "%s is a pointer to pointers. Pass a matrix as one array, row after row.",
                    parameter->name);

    g_autofree char *wanted = g_strconcat("|", spelling->str, "|", NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
        parameter->type = types[i].type;
        if (strstr(types[i].spellings, wanted))
            return true;
    }
    return fail(error, EXIT_USAGE,
                "%s has the type '%s'. A set may use bool, integers of 8 to 64 bits, half, "
                "__nv_bfloat16, float, double and uchar4.",
                parameter->name, spelling->str);
}

static bool parse_parameter(struct signature *signature, const char *text, GError **error)
{
    if (signature->count == MAX_ARGUMENTS)
        return fail(error, EXIT_USAGE, "an entry point may have %d parameters.", MAX_ARGUMENTS);
    g_auto(GStrv) parts = g_regex_split_simple(
        "^(.*[\\s*&])(?!(?:int|char|short|long|const)\\b)([A-Za-z_]\\w{0,30})\\s*(\\[\\w*\\])?$",
        text, TEXT_BYTES, 0);
    if (g_strv_length(parts) < 3)
        return fail(error, EXIT_USAGE,
                    "the parameter '%.60s' needs a type, and a name of up to 31 characters.", text);
    struct parameter *parameter = &signature->parameters[signature->count++];
    parameter->name = g_intern_string(parts[2]);
    for (const struct parameter *other = signature->parameters; other < parameter; other++)
        if (other->name == parameter->name)
            return fail(error, EXIT_USAGE, "two parameters are called %s.", parameter->name);
    g_autofree char *type = g_strconcat(parts[1], parts[3] && *parts[3] ? "*" : "", NULL);
    return parse_type(parameter, type, error);
}

static bool parse_result(struct signature *signature, const char *text, GError **error)
{
    struct parameter *result = &signature->parameters[signature->count++];
    result->name = signature->name;
    if (signature->kind == ENTRY_KERNEL)
        return fail(error, EXIT_USAGE, "a kernel returns void.");
    if (!parse_type(result, text, error))
        return false;
    if (result->passing != BY_VALUE)
        return fail(error, EXIT_USAGE, "%s may return a number or void.", signature->name);
    result->passing = RETURNED;
    return true;
}

bool signature_parse(struct signature *signature, const char *text, GError **error)
{
    enum { OPTIONAL = 1, TEXT, SPECIFIERS, RESULT, NAME, PARAMETERS, PART_COUNT };
    g_auto(GStrv) parts = g_regex_split_simple(
        "^(optional\\s+)?(((?:(?:extern\\s+\"C\"|__\\w+__|inline|static)\\s+)*+)([^()]*[\\s*&])"
        "([A-Za-z_]\\w*)\\s*\\(([^()]*)\\))\\s*;?$",
        text, TEXT_BYTES, 0);
    if (g_strv_length(parts) < PART_COUNT)
        return fail(error, EXIT_USAGE,
                    "an entry is a declaration, such as void your_sum(const float *d_in, float "
                    "*d_out, size_t n).");
    *signature = (struct signature){
        .name = g_intern_string(parts[NAME]),
        .text = g_intern_string(parts[TEXT]),
        .kind = strstr(parts[TEXT], "__global__")   ? ENTRY_KERNEL
                : strstr(parts[TEXT], "__device__") ? ENTRY_DEVICE
                                                    : ENTRY_HOST,
        .is_optional = *parts[OPTIONAL],
    };
    g_auto(GStrv) list = key_file_split(parts[PARAMETERS]);
    for (char **parameter = list; *parameter; parameter++)
        if (!g_str_equal(*parameter, "void") && !parse_parameter(signature, *parameter, error))
            return false;
    return text_matches("^void\\s+(__global__\\s+)?$", parts[RESULT]) ||
           parse_result(signature, parts[RESULT], error);
}

const struct parameter *signature_parameter(const struct signature *signature, unsigned argument)
{
    for (unsigned i = 0; i < signature->count; i++)
        if (signature->parameters[i].argument == (int)argument)
            return &signature->parameters[i];
    return NULL;
}

const struct parameter *signature_result(const struct signature *signature)
{
    const struct parameter *last = &signature->parameters[MAX(signature->count, 1) - 1];
    return last->passing == RETURNED ? last : NULL;
}
