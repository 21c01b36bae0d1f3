// What an editor or a formatter can change is left out: layout, braces, qualifiers, declarations
// of functions, and the spelling of names. Macros without parameters are expanded.
//
// compile/tokens.h is not used, since it passes over macros and takes more than linear time.
#include "grader/similarity/symbols.h"

#include <string.h>

#include "grader/compile/tokens.h"

#define LEFT_OUT "const constexpr static inline __forceinline__ __restrict__ __restrict"
#define INTEGER_TYPES "int unsigned long short size_t uint uint32_t int32_t uint64_t int64_t"
#define STATEMENT_WORDS "if else for while do switch case default break continue return goto sizeof"
#define OTHER_KEYWORDS                                                                        \
    "void bool char float double auto struct class template typename typedef using extern "   \
    "volatile true false new delete dim3 uchar4 int2 uint2 int4 uint4 float2 float3 float4 "  \
    "threadIdx blockIdx blockDim gridDim warpSize __global__ __device__ __host__ __shared__ " \
    "__constant__ 0 1 2"

enum { MAX_MACRO_DEPTH = 4, MAX_MACRO_BYTES = 200, MAX_WORD_BYTES = 63 };
// Bounds the work on a file of little else than braces, qualifiers or macros.
enum { MAX_STEPS = 8 * MAX_SYMBOLS };

struct piece {
    const char *start, *end;
};

struct reader {
    GArray *symbols;
    GHashTable *macros;    // a name to the text that it stands for
    GHashTable *functions; // the names that the source declares with brackets after them
    unsigned steps;

    uint8_t file;
    const char *code;
    struct piece shown; // the token in the file, which may be a macro that is being expanded
    unsigned depth;     // of braces
    unsigned item;      // the first symbol of the function or declaration that is being read
    bool is_namespace;  // the next brace opens no function
    char previous[MAX_WORD_BYTES + 1];
};

bool file_is_compared(const struct source_file *file)
{
    return !file->is_helper || strstr(file->code, "__global__");
}

static bool is_among(const char *text, const char *words)
{
    return token_is(&(struct token){.text = (char *)text}, words);
}

static bool is_word_byte(char byte)
{
    return g_ascii_isalnum(byte) || byte == '_' || (byte & 0x80);
}

static const char *skip_space(const char *at, const char *end)
{
    while (at < end && (g_ascii_isspace(*at) || *at == '\\'))
        at++;
    return at;
}

static const char *token_end(const char *at, const char *end)
{
    bool is_number = g_ascii_isdigit(at[*at == '.']);
    if (is_number || is_word_byte(*at)) {
        while (at < end && (is_word_byte(*at) || (is_number && *at == '.')))
            at++;
        return at;
    }
    if (*at == '"' || *at == '\'') {
        size_t blanks = strspn(at + 1, " ");
        return MIN(at[1 + blanks] == *at ? at + blanks + 2 : at + 1, end);
    }
    // A launch's brackets, which some formatters split, are three tokens. A shift is two.
    bool is_double = at[1] == '=' || (at[1] == *at && strchr("+-&|:", *at));
    return MIN(at + 1 + (is_double && strchr("+-*/%&|^<>=!:", *at)), end);
}

static void copy_token(char *text, struct piece token)
{
    size_t length = strchr("\"'", *token.start) ? 1 : (size_t)(token.end - token.start);
    length = MIN(length, MAX_WORD_BYTES);
    memcpy(text, token.start, length);
    text[length] = '\0';
}

// A call of something that the source does not declare is one of CUDA's or the C library's.
static enum symbol_kind kind_of(const struct reader *reader, const char *text, bool has_brackets)
{
    const char *previous = reader->previous;
    if (is_among(text, INTEGER_TYPES))
        return SYMBOL_INTEGER_TYPE;
    if ((!is_word_byte(*text) && !g_ascii_isdigit(text[1])) ||
        is_among(text, STATEMENT_WORDS " " OTHER_KEYWORDS) ||
        (*previous == '.' && is_among(text, "x y z w")))
        return SYMBOL_FIXED;
    if (!has_brackets)
        return SYMBOL_NAME;
    if (reader->depth == 0 || (is_word_byte(*previous) && !is_among(previous, STATEMENT_WORDS)))
        g_hash_table_add(reader->functions, g_strdup(text));
    return g_hash_table_contains(reader->functions, text) ? SYMBOL_NAME : SYMBOL_FIXED;
}

static void add_symbol(struct reader *reader, const char *text, bool has_brackets)
{
    struct symbol symbol = {
        .value = g_str_hash(text),
        .offset = (uint32_t)(reader->shown.start - reader->code),
        .length = (uint16_t)MIN(reader->shown.end - reader->shown.start, UINT16_MAX),
        .place = (uint16_t)(reader->symbols->len - reader->item),
        .file = reader->file,
        .kind = kind_of(reader, text, has_brackets),
    };
    g_array_append_val(reader->symbols, symbol);
}

static void add_token(struct reader *reader, const char *text, bool has_brackets)
{
    if (is_among(text, LEFT_OUT) ||
        (g_str_equal(text, "int") && is_among(reader->previous, "unsigned long short")))
        return;
    if (*text == '{') {
        reader->depth += !reader->is_namespace;
    } else if (*text == '}') {
        reader->depth -= reader->depth > 0;
    } else if (*text == ';' && reader->depth == 0 && *reader->previous == ')') {
        g_array_set_size(reader->symbols, reader->item);
    } else {
        add_symbol(reader, text, has_brackets);
    }
    if (reader->depth == 0 && strchr("{};", *text))
        reader->item = reader->symbols->len;
    reader->is_namespace =
        (reader->is_namespace && !strchr("{;", *text)) || g_str_equal(text, "namespace");
    g_strlcpy(reader->previous, text, sizeof reader->previous);
}

static bool has_room(struct reader *reader)
{
    return reader->symbols->len < MAX_SYMBOLS && reader->steps++ < MAX_STEPS;
}

static void read_code(struct reader *reader, struct piece piece, unsigned macro_depth)
{
    for (const char *at = skip_space(piece.start, piece.end); at < piece.end && has_room(reader);) {
        struct piece token = {at, token_end(at, piece.end)};
        char text[MAX_WORD_BYTES + 1];
        copy_token(text, token);
        at = skip_space(token.end, piece.end);
        if (macro_depth == 0)
            reader->shown = token;
        const char *meaning = g_hash_table_lookup(reader->macros, text);
        if (meaning && macro_depth < MAX_MACRO_DEPTH)
            read_code(reader, (struct piece){meaning, meaning + strlen(meaning)}, macro_depth + 1);
        else
            add_token(reader, text, *at == '(');
    }
}

// A macro with parameters, or a long one, is read as if it were a function.
static void read_directive(struct reader *reader, struct piece line)
{
    const char *at = skip_space(line.start + 1, line.end);
    if (!g_str_has_prefix(at, "define") || !has_room(reader))
        return;
    at = skip_space(at + strlen("define"), line.end);
    if (at == line.end)
        return;
    struct piece name = {at, token_end(at, line.end)};
    char text[MAX_WORD_BYTES + 1];
    copy_token(text, name);
    at = skip_space(name.end, line.end);
    while (line.end > at && g_ascii_isspace(line.end[-1]))
        line.end--;
    if (*name.end != '(' && line.end - at <= MAX_MACRO_BYTES) {
        g_hash_table_insert(reader->macros, g_strdup(text), g_strndup(at, (size_t)(line.end - at)));
        return;
    }
    g_hash_table_add(reader->functions, g_strdup(text));
    unsigned depth = reader->depth++;
    read_code(reader, (struct piece){name.start, line.end}, 0);
    reader->depth = depth;
    if (depth == 0)
        reader->item = reader->symbols->len;
}

static const char *directive_end(const char *at)
{
    for (bool goes_on = false; *at && (*at != '\n' || goes_on); at++)
        goes_on = *at == '\\' || (goes_on && *at == ' ');
    return at;
}

static void read_file(struct reader *reader, const struct source *source, unsigned index)
{
    const struct source_file *file = source->files->pdata[index];
    if (!file_is_compared(file))
        return;
    reader->file = (uint8_t)index;
    reader->code = file->code;
    reader->depth = 0;
    reader->item = reader->symbols->len;
    for (const char *at = file->code; *at && has_room(reader);) {
        const char *directive = strchrnul(at, '#');
        read_code(reader, (struct piece){at, directive}, 0);
        at = directive_end(directive);
        if (*directive)
            read_directive(reader, (struct piece){directive, at});
    }
}

GArray *symbols_of_code(const struct source *source, bool *is_cut)
{
    g_autoptr(GHashTable) macros = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GHashTable) functions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct reader reader = {g_array_new(FALSE, FALSE, sizeof(struct symbol)), macros,
                            .functions = functions};
    // The headers come first, as they do for the compiler.
    for (unsigned index = source->files->len; index-- > 0;)
        read_file(&reader, source, index);
    *is_cut = !has_room(&reader);
    return reader.symbols;
}

static void add_words(GArray *symbols, const struct source_file *file, unsigned index)
{
    unsigned first = symbols->len;
    for (uint32_t at = 0; file->text[at] && symbols->len < MAX_SYMBOLS; at++) {
        struct symbol word = {
            .offset = at, .place = (uint16_t)(symbols->len - first), .file = (uint8_t)index};
        for (; is_word_byte(file->text[at]) && file->code[at] == ' '; at++)
            word.value = word.value * 33 + (uint8_t)g_ascii_tolower(file->text[at]);
        word.length = (uint16_t)MIN(at - word.offset, UINT16_MAX);
        if (word.length > 0)
            g_array_append_val(symbols, word);
        if (!file->text[at])
            break;
    }
}

GArray *symbols_of_words(const struct source *source)
{
    GArray *symbols = g_array_new(FALSE, FALSE, sizeof(struct symbol));
    for (unsigned index = 0; index < source->files->len; index++)
        if (file_is_compared(source->files->pdata[index]))
            add_words(symbols, source->files->pdata[index], index);
    return symbols;
}
