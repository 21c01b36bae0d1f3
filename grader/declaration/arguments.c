// Reads [arguments]: what each parameter of the entry points is, and the defaults of numbers.
#include <string.h>

#include "grader/declaration/distribution.h"
#include "grader/declaration/reader.h"
#include "grader/sets/call.h"
#include "grader/sets/elements.h"
#include "grader/support/text.h"

static const char *const role_names[] = {
    [ROLE_SCALAR] = "",       [ROLE_INPUT] = "input",         [ROLE_MUTABLE_INPUT] = "mutable",
    [ROLE_OUTPUT] = "output", [ROLE_PRESET_OUTPUT] = "inout", [ROLE_SCRATCH] = "scratch"};

static enum argument_role role_named(const char *word)
{
    for (enum argument_role role = ROLE_INPUT; role <= ROLE_SCRATCH; role++)
        if (g_strcmp0(word, role_names[role]) == 0)
            return role;
    return ROLE_SCALAR;
}

// Entry points that are scored apart have one result between them.
static const char *key_of(const struct reader *reader, const struct parameter *parameter)
{
    const struct declaration *declaration = reader->declaration;
    bool is_only_result = declaration->entry_count == 1 || declaration->scores_each_entry;
    return parameter->passing == RETURNED && is_only_result ? "return" : parameter->name;
}

static bool read_flag(struct declared_argument *argument, const char *word)
{
    bool *flag = g_str_equal(word, "host")               ? &argument->on_host
                 : g_str_equal(word, "pinned")           ? &argument->is_pinned
                 : g_str_equal(word, "picture")          ? &argument->is_picture
                 : g_str_equal(word, "finite")           ? &argument->is_finite
                 : g_str_equal(word, "zeroed in course") ? &argument->is_zeroed_in_course
                                                         : NULL;
    return flag && (*flag = true);
}

static void read_property(struct reader *reader, struct declared_argument *argument,
                          const char *part, bool is_first)
{
    const char *rest;
    if (read_flag(argument, part))
        return;
    if (read_tolerance(part, argument->tolerance))
        argument->has_own_tolerance = true;
    else if ((rest = after_word(part, "same as")))
        argument->twin = rest;
    else if ((rest = after_word(part, "offset")))
        argument->offset = rest;
    else if ((rest = after_word(part, "row step")))
        argument->row_step = rest;
    else if ((rest = after_word(part, "named")))
        argument->name = rest;
    else if (is_distribution(part))
        argument->distribution = g_intern_string(part);
    else if (is_first)
        read_shape(reader, part, argument->shape, MAX_DIMENSIONS);
    else
        key_file_fail(&reader->file,
                      "'%s' is not understood. After the role and the shape may come host, pinned, "
                      "picture, finite, zeroed in course, same as NAME, offset BYTES, named WORD, "
                      "row step N, absolute X, relative X, and one of " DISTRIBUTION_NAMES ".",
                      part);
}

static void check_array(struct reader *reader, const struct declared_argument *argument)
{
    struct key_file *file = &reader->file;
    const struct parameter *parameter = &argument->parameter;
    enum entry_kind kind = reader->declaration->entries->kind;
    const char *name = key_of(reader, parameter);
    bool is_input = argument->role == ROLE_INPUT || argument->role == ROLE_MUTABLE_INPUT;
    if (!*argument->shape && !(is_input && g_strcmp0(argument->distribution, "custom") == 0))
        key_file_fail(file, "%s needs a shape after its role, such as n or rows x cols.", name);
    if ((parameter->is_const || parameter->passing == BY_VALUE) && argument->role != ROLE_INPUT)
        key_file_fail(file, "the entry point cannot change %s, so its role is input.", name);
    if (parameter->passing == RETURNED && argument->role != ROLE_OUTPUT)
        key_file_fail(file, "the role of a return value is output.");
    if ((argument->distribution || argument->twin) && !role_has_contents(argument->role))
        key_file_fail(file, "%s arrives holding garbage. For an output with values, write inout.",
                      name);
    if (argument->has_own_tolerance && !role_is_output(argument->role))
        key_file_fail(file, "only an output has a tolerance.");
    if (argument->row_step &&
        (argument->role != ROLE_OUTPUT || !argument->shape[1] || !element_is_real(parameter->type)))
        key_file_fail(file, "a row step is for an output that has rows of floating-point values.");
    if (argument->on_host && kind != ENTRY_HOST)
        key_file_fail(file, "only a host function can be given host memory.");
    if (argument->is_picture &&
        (!*argument->shape || !argument->shape[1] ||
         (parameter->type != ELEMENT_U8 && parameter->type != ELEMENT_RGBA)))
        key_file_fail(file, "a picture is rows x columns of unsigned char or uchar4.");
}

static const char *usual_distribution(enum element_type type)
{
    return element_is_real(type)  ? "uniform(-1, 1)"
           : type == ELEMENT_RGBA ? "bits"
           : type == ELEMENT_BOOL ? "integers(0, 1)"
                                  : "integers(0, 99)";
}

static void read_array(struct reader *reader, struct declared_argument *argument, char **parts)
{
    enum passing passing = argument->parameter.passing;
    bool is_single = passing == BY_REFERENCE ||
                     (passing == RETURNED && reader->declaration->entries->kind == ENTRY_HOST);
    argument->role = *parts ? role_named(*parts) : ROLE_OUTPUT;
    if (argument->role == ROLE_SCALAR || (!*parts && !is_single)) {
        key_file_fail(&reader->file,
                      "%s needs a role (input, mutable, output, inout or scratch) and a shape, as "
                      "in %s = %s, n.",
                      key_of(reader, &argument->parameter), key_of(reader, &argument->parameter),
                      argument->parameter.is_const ? "input" : "output");
        return;
    }
    for (unsigned i = 1; *parts && parts[i]; i++)
        read_property(reader, argument, parts[i], i == 1 && !is_single);
    argument->on_host |= is_single || argument->is_pinned;
    if (is_single)
        *argument->shape = "1";
    check_array(reader, argument);

    if (role_has_contents(argument->role) && !argument->distribution)
        argument->distribution =
            argument->twin ? "zeros" : usual_distribution(argument->parameter.type);
    if (role_is_output(argument->role) && !argument->has_own_tolerance &&
        (element_is_real(argument->parameter.type) || argument->is_picture))
        memcpy(argument->tolerance, reader->tolerance, sizeof reader->tolerance);
}

static void add_default(struct reader *reader, const char *name, const char *expression)
{
    struct declaration *declaration = reader->declaration;
    if (declaration->default_count == MAX_SIZES)
        key_file_fail(&reader->file, "a set may have %d numbers.", MAX_SIZES);
    else
        declaration->defaults[declaration->default_count++] = (struct default_value){
            g_intern_string(name), g_intern_string(expression), key_file_line(&reader->file)};
}

static void read_scalar(struct reader *reader, struct declared_argument *argument, char **parts)
{
    if (element_bytes(argument->parameter.type) == 2 ? element_is_real(argument->parameter.type)
                                                     : argument->parameter.type == ELEMENT_RGBA)
        key_file_fail(&reader->file, "%s is passed by value, so it is an integer, float or double.",
                      argument->name);
    if (*parts && (parts[1] || role_named(*parts) != ROLE_SCALAR))
        key_file_fail(&reader->file,
                      "%s is a number. It takes a default or a distribution, or is left out here.",
                      argument->name);
    else if (*parts && is_distribution(*parts))
        argument->distribution = g_intern_string(*parts);
}

static void add_shared_array(struct reader *reader, struct parameter *parameter, char **parts)
{
    struct declaration *declaration = reader->declaration;
    uint64_t length;
    g_autoptr(GError) problem = NULL;
    if (declaration->entries->kind != ENTRY_DEVICE || parameter->passing != BY_POINTER ||
        g_strv_length(parts) != 2 || declaration->shared_count == MAX_ARGUMENTS)
        key_file_fail(&reader->file, "'shared, LENGTH' is for a pointer of a __device__ function.");
    else if (!expression_whole(parts[1], &(struct variables){0}, 1,
                               (48 << 10) / element_bytes(parameter->type), &length, &problem))
        key_file_fail(&reader->file, "%s", problem->message);
    else
        declaration->shared[declaration->shared_count++] =
            (struct shared_array){parameter, (size_t)length};
    parameter->argument = -1;
}

static bool are_alike(const struct parameter *first, const struct parameter *second)
{
    return first->passing == second->passing &&
           (first->type == second->type ||
            (first->passing == BY_VALUE && !element_is_real(first->type) &&
             !element_is_real(second->type)));
}

static void add_argument(struct reader *reader, struct parameter *parameter)
{
    struct declaration *declaration = reader->declaration;
    const char *key = key_of(reader, parameter);
    g_autofree char *value = key_file_value(&reader->file, key);
    g_auto(GStrv) parts = key_file_split(value ? value : "");
    if (g_strcmp0(*parts, "shared") == 0) {
        add_shared_array(reader, parameter, parts);
        return;
    }
    if ((parameter->argument = declaration_find_argument(declaration, key)) >= 0) {
        if (!are_alike(parameter, &declaration->arguments[parameter->argument].parameter))
            key_file_fail(&reader->file, "%s must have one type in all the entry points.", key);
        return;
    }
    if (declaration->argument_count == MAX_ARGUMENTS) {
        key_file_fail(&reader->file, "a set may have %d arguments.", MAX_ARGUMENTS);
        return;
    }

    parameter->argument = (int)declaration->argument_count++;
    struct declared_argument *argument = &declaration->arguments[parameter->argument];
    *argument = (struct declared_argument){
        *parameter, parameter->passing == RETURNED ? "the return value" : parameter->name,
        .line = key_file_line(&reader->file)};
    argument->parameter.name = key;
    // A __device__ function may be given a value of its own in each thread.
    if (parameter->passing != BY_VALUE ||
        (declaration->entries->kind == ENTRY_DEVICE && role_named(*parts) != ROLE_SCALAR))
        read_array(reader, argument, parts);
    else
        read_scalar(reader, argument, parts);
}

static void check_twin(struct reader *reader, const struct declared_argument *argument)
{
    int index = declaration_find_argument(reader->declaration, argument->twin);
    const struct declared_argument *twin = &reader->declaration->arguments[MAX(index, 0)];
    reader->file.name = argument->name;
    if (index < 0 || twin->twin || !role_has_contents(twin->role) || !*twin->shape ||
        twin->parameter.type != argument->parameter.type ||
        memcmp(twin->shape, argument->shape, sizeof twin->shape) != 0)
        key_file_fail(&reader->file, "%s must be another input, of the same type and shape.",
                      argument->twin);
}

// A setting that starts with a role, and is about no parameter, is misspelt.
static void check_names(struct reader *reader, char **names)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    for (unsigned e = 0; e < reader->declaration->entry_count; e++) {
        const struct signature *entry = &reader->declaration->entries[e];
        for (unsigned i = 0; i < entry->count; i++)
            g_ptr_array_add(keys, (char *)key_of(reader, &entry->parameters[i]));
    }
    for (; *names; names++) {
        g_autofree char *value = key_file_value(&reader->file, *names);
        if (!value || g_ptr_array_find_with_equal_func(keys, *names, g_str_equal, NULL))
            continue;
        g_auto(GStrv) parts = key_file_split(value);
        g_autofree char *advice = text_suggest(*names, keys);
        if (g_strv_length(parts) != 1 || role_named(*parts) != ROLE_SCALAR ||
            is_distribution(*parts))
            key_file_fail(&reader->file, "no entry point has a parameter '%s'. %s", *names, advice);
    }
}

void read_arguments(struct reader *reader)
{
    struct declaration *declaration = reader->declaration;
    g_auto(GStrv) names = key_file_enter(&reader->file, "arguments", NULL);
    check_names(reader, names);
    for (unsigned e = 0; e < declaration->entry_count; e++)
        for (unsigned i = 0; i < declaration->entries[e].count && !reader->file.error; i++)
            add_argument(reader, &declaration->entries[e].parameters[i]);

    bool has_output = false;
    for (unsigned i = 0; i < declaration->argument_count; i++) {
        has_output |= role_is_output(declaration->arguments[i].role);
        if (declaration->arguments[i].twin)
            check_twin(reader, &declaration->arguments[i]);
    }
    reader->file.name = NULL;
    if (!has_output)
        key_file_fail(&reader->file,
                      "[arguments] needs an output or an inout, or nothing is checked.");

    for (char **name = names; *name; name++) {
        g_autofree char *value = key_file_value(&reader->file, *name);
        g_auto(GStrv) parts = key_file_split(value ? value : "");
        if (g_strv_length(parts) == 1 && role_named(*parts) == ROLE_SCALAR &&
            !is_distribution(*parts))
            add_default(reader, *name, *parts);
    }
}
