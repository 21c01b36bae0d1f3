// The mutation operators are the slips that learners make.
#include "grader/mutation/mutants.h"

#include <stdlib.h>
#include <string.h>

#include "grader/compile/tokens.h"

static const struct substitution {
    const char *operator_name, *original, *replacement;
    bool is_binary; // only between two operands
} substitutions[] = {
    {"relational", "<", "<=", true},
    {"relational", "<=", "<", true},
    {"relational", ">", ">=", true},
    {"relational", ">=", ">", true},
    {"relational", "==", "!=", true},
    {"relational", "!=", "==", true},
    {"arithmetic", "+", "-", true},
    {"arithmetic", "-", "+", true},
    {"arithmetic", "*", "+", true},
    {"arithmetic", "/", "%", true},
    {"arithmetic", "%", "/", true},
    {"arithmetic", "<<", ">>", true},
    {"arithmetic", ">>", "<<", true},
    {"assignment", "+=", "=", true},
    {"assignment", "-=", "+=", true},
    {"assignment", "|=", "=", true},
    {"assignment", "*=", "+=", true},
    {"assignment", "/=", "-=", true},
    {"logical", "&&", "||", true},
    {"logical", "||", "&&", true},
    {"logical", "&", "&&", true},
    {"logical", "|", "&", true},
    {"logical", "!", "", false},
    {"logical", "~", "!", false},
    {"logical", "true", "false", false},
    {"logical", "false", "true", false},
    {"built_in", "blockDim", "gridDim", false},
    {"built_in", "blockDim", "blockIdx", false},
    {"built_in", "gridDim", "blockDim", false},
    {"built_in", "blockIdx", "threadIdx", false},
    {"built_in", "blockIdx", "blockDim", false},
    {"built_in", "threadIdx", "blockIdx", false},
    {"look_alike", "min", "max", false},
    {"look_alike", "max", "min", false},
    {"look_alike", "fminf", "fmaxf", false},
    {"look_alike", "fmaxf", "fminf", false},
    {"look_alike", "INFINITY", "0", false},
    {"look_alike", "isnan", "isinf", false},
    {"look_alike", "atomicAdd", "atomicExch", false},
    {"look_alike", "__syncthreads", "__syncwarp", false},
    {"look_alike", "__syncthreads_or", "__syncthreads_and", false},
    {"look_alike", "__shfl_down_sync", "__shfl_up_sync", false},
    {"look_alike", "cudaMemcpyHostToDevice", "cudaMemcpyDeviceToHost", false},
    {"look_alike", "cudaMemcpyDeviceToHost", "cudaMemcpyHostToDevice", false},
    {"omission", "__shared__", "", false},
};

struct planter {
    const struct source_file *file;
    struct tokens tokens;
    GPtrArray *mutants;
    GHashTable *key_counts;
};

static char *make_key(const struct planter *planter, const struct token *first,
                      const struct mutant *mutant)
{
    const char *code = planter->file->code, *at = code + mutant->offset, *start = at;
    while (start > code && start[-1] != '\n')
        start--;
    start += strspn(start, " \t");
    const char *rest = at + mutant->length;
    char *key = g_strchomp(g_strdup_printf("%s: %.*s{%.*s => %s}%.*s", first->function->text,
                                           (int)(at - start), start, (int)mutant->length, at,
                                           mutant->replacement, (int)strcspn(rest, "\n"), rest));
    unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(planter->key_counts, key)) + 1;
    char *numbered = count > 1 ? g_strdup_printf("%s #%u", key, count) : g_strdup(key);
    g_hash_table_insert(planter->key_counts, key, GUINT_TO_POINTER(count));
    return numbered;
}

static void plant(const struct planter *planter, const char *operator_name,
                  const struct token *first, const struct token *last, const char *replacement)
{
    if (first->line != last->line)
        return;
    struct mutant *mutant = g_new(struct mutant, 1);
    *mutant = (struct mutant){operator_name, first->line, first->offset,
                              last->offset + strlen(last->text) - first->offset,
                              .replacement = g_strdup(replacement)};
    mutant->key = make_key(planter, first, mutant);
    g_ptr_array_add(planter->mutants, mutant);
}

static bool is_number(const struct token *token)
{
    return g_ascii_isdigit(token->text[*token->text == '.']);
}

static void substitute(const struct planter *planter, const struct token *token)
{
    bool is_binary =
        !token->is_declarator && !token_is(token + 1, ")") &&
        (token_is_name(token - 1) || is_number(token - 1) || token_is(token - 1, ") ]"));
    for (size_t i = 0; i < G_N_ELEMENTS(substitutions); i++) {
        const struct substitution *one = &substitutions[i];
        if (g_str_equal(token->text, one->original) && (is_binary || !one->is_binary))
            plant(planter, one->operator_name, token, token, one->replacement);
    }
    if (token_is(token - 1, ".") && token_is(token, "x y z"))
        plant(planter, "axis", token, token, token_is(token, "y") ? "x" : "y");
}

static void miscount(const struct planter *planter, const struct token *token)
{
    char *suffix;
    long value = strtol(token->text, &suffix, 10);
    if (suffix == token->text || suffix[strspn(suffix, "uUlL")] != '\0')
        return;
    for (long wrong = value - 1; wrong <= value + 1; wrong += 2) {
        g_autofree char *text = g_strdup_printf("%ld%s", wrong, suffix);
        if (wrong >= 0)
            plant(planter, "off_by_one", token, token, text);
    }
}

static void omit(const struct planter *planter, const struct token *token)
{
    const struct token *close = &planter->tokens.at[token[1].partner];
    if (token_is(token, "__syncthreads __syncwarp __threadfence") && token_is(token + 1, "("))
        plant(planter, "barrier", token, close, "");
    else if (token_is(token, "sync") && token_is(token - 1, ".") && token_is(token + 1, "("))
        plant(planter, "barrier", token - 2, close, "");
    else if (token_is(token, "sizeof"))
        plant(planter, "omission", token, token_is(token + 1, "(") ? close : token + 1, "1");
    else if (token_is(token, "return") && token_is(token + 1, ";"))
        plant(planter, "omission", token, token, "");
    else if (token_is(token, "float double") && token_is(token - 1, "(") &&
             token_is(token + 1, ")") && !token_is_name(token - 2))
        plant(planter, "omission", token - 1, token + 1, "");
    else if (token_is(token, "=") && token[-1].is_declarator && token_is(token + 1, "0 false") &&
             token_is(token + 2, "; ,"))
        plant(planter, "initialiser", token, token + 1, "");
}

// Two variables that are declared one after the other, as rows and columns are, are the likeliest
// to be confused. So they are an operator of their own.
static void confuse_variables(const struct planter *planter, const struct token *token)
{
    const struct variable *meant =
        token->is_declarator ? NULL : tokens_variable(&planter->tokens, token);
    const struct variable *first = (struct variable *)planter->tokens.variables->data,
                          *end = first + planter->tokens.variables->len;
    unsigned index = (unsigned)(token - planter->tokens.at);
    for (const struct variable *one = first; meant && one < end; one++)
        if (one->begin <= index && index < one->end && g_str_equal(one->type, meant->type) &&
            !tokens_are_alike(one->name, token))
            plant(planter, labs(one - meant) == 1 ? "twin_variable" : "other_variable", token,
                  token, one->name->text);
}

static int compare_digests(const void *first, const void *second)
{
    g_autofree char *a =
        g_compute_checksum_for_string(G_CHECKSUM_MD5, (*(struct mutant *const *)first)->key, -1);
    g_autofree char *b =
        g_compute_checksum_for_string(G_CHECKSUM_MD5, (*(struct mutant *const *)second)->key, -1);
    return strcmp(a, b);
}

static void mutant_free(void *data)
{
    struct mutant *mutant = data;
    g_free(mutant->replacement);
    g_free(mutant->key);
    g_free(mutant);
}

// Empties `waiting`. Each round takes one mutant of every operator that has any left.
static GPtrArray *take_turns(GPtrArray *waiting)
{
    GPtrArray *ordered = g_ptr_array_new_with_free_func(mutant_free);
    g_ptr_array_sort(waiting, compare_digests);
    while (waiting->len > 0) {
        g_autoptr(GHashTable) served = g_hash_table_new(g_str_hash, g_str_equal);
        for (unsigned i = 0; i < waiting->len;) {
            const struct mutant *mutant = waiting->pdata[i];
            if (g_hash_table_add(served, (char *)mutant->operator_name))
                g_ptr_array_add(ordered, g_ptr_array_steal_index(waiting, i));
            else
                i++;
        }
    }
    return ordered;
}

GPtrArray *mutants_of(const struct source_file *file)
{
    g_autoptr(GPtrArray) mutants = g_ptr_array_new();
    g_autoptr(GHashTable) key_counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct planter planter = {file, tokens_read(file), mutants, key_counts};
    for (unsigned i = 0; i < planter.tokens.count; i++) {
        const struct token *token = &planter.tokens.at[i];
        if (!token->function)
            continue;
        substitute(&planter, token);
        miscount(&planter, token);
        omit(&planter, token);
        confuse_variables(&planter, token);
    }
    tokens_clear(&planter.tokens);
    return take_turns(mutants);
}

char *mutant_text(const struct mutant *mutant, const struct source_file *file)
{
    return g_strdup_printf("%.*s%s%s", (int)mutant->offset, file->text, mutant->replacement,
                           file->text + mutant->offset + mutant->length);
}
