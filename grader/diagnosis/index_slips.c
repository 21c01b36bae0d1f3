// Slips in the formulas that nearly every program starts with: a thread's index in the grid, an
// element's index in a matrix, and the size of a buffer.
#include <stdlib.h>
#include <string.h>

#include "grader/diagnosis/slips.h"
#include "grader/support/text.h"

#define BUILT_INS "threadIdx blockIdx blockDim gridDim"
#define INTEGER_WORDS "int unsigned long size_t int64_t uint64_t uint32_t static_cast"

static bool is_built_in(const struct token *token)
{
    return token_is(token, BUILT_INS) && token_is(token + 1, ".") && token_is(token + 2, "x y z");
}

// In short, and without brackets and casts: "Bx*Dx+Tx". B and T are blockIdx and threadIdx, D and G
// blockDim and gridDim, also under the name of a variable. Any other operand is n.
static char *shape_of(const struct tokens *tokens, struct span expression)
{
    GString *shape = g_string_new(NULL);
    for (const struct token *token = expression.first; token < expression.end; token++) {
        struct span value = tokens_initialiser(tokens, token);
        const struct token *meant = value.end - value.first == 3 ? value.first : token;
        if (is_built_in(meant)) {
            g_string_append_c(shape,
                              token_is(meant, "blockDim") ? 'D' : g_ascii_toupper(*meant->text));
            g_string_append(shape, meant[2].text);
            token += meant == token ? 2 : 0;
        } else if (token_is(token, "static_cast") &&
                   span_find((struct span){token, expression.end}, "(")) {
            token = span_find((struct span){token, expression.end}, "(");
        } else if (!token_is(token, "( ) " INTEGER_WORDS)) {
            g_string_append(shape, g_ascii_ispunct(*token->text) ? token->text : "n");
        }
    }
    return g_string_free(shape, FALSE);
}

// The same whichever way round the factors and the terms are written: each in alphabetical order.
static char *sorted(const char *shape, const char *sign)
{
    g_auto(GStrv) parts = g_strsplit(shape, sign, -1);
    for (char **part = parts; *sign == '+' && *part; part++) {
        g_autofree char *term = *part;
        *part = sorted(term, "*");
    }
    qsort(parts, g_strv_length(parts), sizeof *parts, text_compare);
    return g_strjoinv(sign, parts);
}

// Forms that some kernels mean, such as those that mix two axes, are left out.
static const struct {
    const char *shape, *note;
    bool suits_square_launch;
} wrong_indices[] = {
    {"^B(.)\\*G\\1(\\*n)?(\\+T.(\\+n)?)?$",
     "this multiplies by gridDim, the number of blocks, and not by the threads in each", true},
    {"^B(.)\\*B\\1\\+T.$", "this multiplies blockIdx by itself", false},
    {"^D(.)\\*[DG]\\1\\+T\\1$", "this has no blockIdx, so it is the same in every block", false},
    {"^D(.)\\*T\\1\\+T\\1$", "this has no blockIdx, so it is the same in every block", false},
    {"^B(.)\\+B\\1\\*D\\1$", "this has no threadIdx, so it is the same in all threads of a block",
     false},
    {"^B(.)\\+D\\1\\*T\\1$", "threadIdx and blockIdx have changed places here", true},
    {"^B(.)\\+D\\1\\+T\\1$", "this adds blockDim, and does not multiply by it", false},
    {"^B(.)\\*D\\1\\*T\\1$", "this multiplies by threadIdx, and does not add it", false},
};

static bool is_step_of_loop(const struct token *sign)
{
    return token_is(sign, "+=") ||
           g_regex_match_simple("stride|step", sign[-1].text, G_REGEX_CASELESS | TEXT_BYTES, 0);
}

bool slip_in_thread_index(const struct tokens *tokens, const struct token *token, struct slip *slip)
{
    if (!token_is(token - 1, "= += [ return"))
        return false;
    g_autofree char *written = shape_of(tokens, tokens_expression(tokens, token));
    if (!strpbrk(written, "BDG"))
        return false;
    g_autofree char *shape = sorted(written, "+");
    char axis = shape[1];
    if (g_regex_match_simple("^([DG].)\\*\\1$", shape, TEXT_BYTES, 0) &&
        is_step_of_loop(token - 1)) {
        *slip = (struct slip){SPOILS_INDEX, token,
                              .note = g_strdup_printf("this multiplies %sDim.%c by itself",
                                                      *shape == 'G' ? "grid" : "block", axis),
                              g_strdup_printf("a loop over the whole grid steps by the number of "
                                              "its threads, gridDim.%c * blockDim.%c.",
                                              axis, axis)};
        return true;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(wrong_indices); i++) {
        if (!g_regex_match_simple(wrong_indices[i].shape, shape, TEXT_BYTES, 0))
            continue;
        *slip = (struct slip){
            SPOILS_INDEX, token, .note = g_strdup(wrong_indices[i].note),
            g_strdup_printf(
                "a thread's index in the grid is blockIdx.%c * blockDim.%c + threadIdx.%c: the "
                "threads of the blocks before its own, and then its place in that.",
                axis, axis, axis),
            wrong_indices[i].suits_square_launch};
        return true;
    }
    return false;
}

enum side { NO_SIDE, ROWS, COLUMNS };

static enum side side_named_by(const struct token *name)
{
    GRegexCompileFlags flags = G_REGEX_CASELESS | TEXT_BYTES;
    if (!token_is_name(name))
        return NO_SIDE;
    if (g_regex_match_simple("rows|nrow|height|^(h|m|ny)$", name->text, flags, 0))
        return ROWS;
    return g_regex_match_simple("cols|ncol|columns|width|^(w|n|nx)$", name->text, flags, 0)
               ? COLUMNS
               : NO_SIDE;
}

// The side that a coordinate is compared with, or failing that computed from, as in a clamp. NULL
// unless there is just one.
static const struct token *side_of(const struct tokens *tokens, const struct token *coordinate)
{
    const struct variable *variable = tokens_variable(tokens, coordinate);
    if (!variable)
        return NULL;
    g_autoptr(GPtrArray) sides = g_ptr_array_new();
    for (const struct token *use = variable->name; use < &tokens->at[variable->end]; use++) {
        if (!tokens_are_alike(use, coordinate))
            continue;
        if (token_is(use + 1, "< >= <= >") && side_named_by(use + 2))
            g_ptr_array_add(sides, (void *)(use + 2));
    }
    struct span value = tokens_initialiser(tokens, coordinate);
    bool is_clamped = sides->len == 0 && !span_find(value, "* / % [");
    for (const struct token *token = value.first; is_clamped && token < value.end; token++)
        if (side_named_by(token))
            g_ptr_array_add(sides, (void *)token);
    for (unsigned i = 1; i < sides->len; i++)
        if (!tokens_are_alike(sides->pdata[0], sides->pdata[i]))
            return NULL;
    return sides->len ? sides->pdata[0] : NULL;
}

// a * b + c or c + a * b, all three names, where the product begins at `a`. Returns c, or NULL.
static const struct token *addend_of(const struct token *a)
{
    const char *tighter = "* / % . -> [ (";
    if (!token_is_name(a) || !token_is(a + 1, "*") || !token_is_name(a + 2) ||
        token_is(a - 1, "* / % . ->") || token_is(a + 3, tighter))
        return NULL;
    if (token_is(a + 3, "+") && token_is_name(a + 4) && !token_is(a + 5, tighter))
        return a + 4;
    return token_is(a - 1, "+") && token_is_name(a - 2) && !token_is(a - 3, "* / % . ->") ? a - 2
                                                                                          : NULL;
}

// By rows or by columns, one coordinate is multiplied by the side that the other runs along.
bool slip_in_row_length(const struct tokens *tokens, const struct token *token, struct slip *slip)
{
    const struct token *inner = addend_of(token);
    if (!inner)
        return false;
    bool side_is_first = side_named_by(token);
    const struct token *factor = side_is_first ? token : token + 2,
                       *outer = side_is_first ? token + 2 : token;
    const struct token *outer_side = side_of(tokens, outer), *inner_side = side_of(tokens, inner);
    if (!outer_side || !inner_side || !tokens_are_alike(factor, outer_side) ||
        side_named_by(outer_side) == side_named_by(inner_side))
        return false;
    *slip = (struct slip){
        SPOILS_INDEX, token,
        .note = g_strdup_printf(
            "this multiplies `%s` by `%s`, its own limit, though `%s` runs up to `%s`", outer->text,
            factor->text, inner->text, inner_side->text),
        g_strdup_printf(
            "each step of `%s` must pass over all values of `%s`, so the index is %s * %s + %s.",
            outer->text, inner->text, outer->text, inner_side->text, inner->text)};
    return true;
}

static bool may_count_bytes(const struct tokens *tokens, struct span size, unsigned depth)
{
    for (const struct token *token = size.first; token < size.end; token++) {
        struct span value = tokens_initialiser(tokens, token);
        bool is_factor = token_is(token - 1, "* <<") || token_is(token + 1, "*");
        if (value.first < value.end
                ? depth == MAX_DEPTH || may_count_bytes(tokens, value, depth + 1)
                : (g_ascii_isdigit(*token->text) && is_factor) ||
                      (token_is_name(token) && token_is(token + 1, "(")) ||
                      g_regex_match_simple("size(?!_t)|byte|sz|pitch", token->text,
                                           G_REGEX_CASELESS | TEXT_BYTES, 0))
            return true;
    }
    return false;
}

bool slip_in_size(const struct tokens *tokens, const struct token *token, struct slip *slip)
{
    if (!token_is(token, "cudaMalloc cudaMallocManaged") || !token_is(token + 1, "("))
        return false;
    const struct token *comma = tokens_expression(tokens, token + 2).end;
    const struct variable *pointer = tokens_variable(tokens, comma - 1);
    if (!pointer || !token_is(comma, ",") || !token_is(comma - 2, "&") ||
        !g_regex_match_simple(
            "^(unsigned)?(int|float|double|long|short|size_t|uchar4|float4|uint32_t|)\\*$",
            pointer->type, TEXT_BYTES, 0) ||
        (g_ascii_isdigit(*comma[1].text) && token_is(comma + 2, ") ,")) ||
        may_count_bytes(tokens, tokens_expression(tokens, comma + 1), 0))
        return false;
    *slip = (struct slip){SHORTENS_BUFFER, token, .note = NULL,
                          g_strdup_printf("%s counts bytes, and the size at line %u has no sizeof: "
                                          "multiply the number of elements by sizeof(*%s).",
                                          token->text, token->line, comma[-1].text)};
    return true;
}
