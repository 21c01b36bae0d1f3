#include "grader/diagnosis/card_file.h"

#include "grader/support/key_file.h"
#include "grader/support/text.h"

enum { CARD_FORMAT = 1, MOST_MULTIPROCESSORS = 1024, MOST_CACHE = 4096 };

static void read_constant(struct key_file *file, const char *name, double *constant)
{
    double most = g_str_equal(name, "multiprocessors") ? MOST_MULTIPROCESSORS
                  : g_str_has_suffix(name, "bibytes")  ? MOST_CACHE
                                                       : 1e6;
    key_file_number(file, name, g_str_equal(name, "multiprocessors") ? 1 : 0.001, most, constant);
    if (*constant == 0)
        key_file_fail(file, "%s is missing", name);
}

static bool read_card(const char *path, struct card_model *card, GError **error)
{
#define NAME_OF(constant) #constant,
    static const char *const names[] = {"format", "title", "validated",
                                        CARD_CONSTANTS(NAME_OF) NULL};
    struct key_file file;
    *card = (struct card_model){.name = "own"};
    if (key_file_open(&file, path)) {
        key_file_check_format(&file, "card", CARD_FORMAT);
        key_file_check_sections(&file, (const char *[]){"card", NULL});
        g_strfreev(key_file_enter(&file, "card", names));
        g_autofree char *title = key_file_text(&file, "title");
        g_autofree char *printable = text_printable(title ? title : "unnamed card");
        g_utf8_strncpy(card->title, printable, (sizeof card->title - 1) / 4);
        key_file_flag(&file, "validated", &card->validated);
#define READ(constant) read_constant(&file, #constant, &card->constant);
        CARD_CONSTANTS(READ)
        card->multiprocessors = (unsigned)card->multiprocessors;
    }
    bool is_read = !file.error || fail(error, EXIT_USAGE, "%s: %s", path, file.error->message);
    key_file_clear(&file);
    return is_read;
}

bool card_model_find(const char *name, struct card_model *card, GError **error)
{
    if (g_str_has_suffix(name, ".ini"))
        return read_card(name, card, error);
    g_autofree char *lower = g_ascii_strdown(name, -1);
    const struct card_model *known = card_model_named(lower);
    if (known) {
        *card = *known;
        return true;
    }
    g_autoptr(GString) names = g_string_new(NULL);
    for (known = CARD_MODELS; *known->name; known++)
        g_string_append_printf(names, "%s, ", known->name);
    g_autofree char *printable = text_printable(name);
    return fail(error, EXIT_USAGE, "there is no card '%s'. Name %sor a card's .ini file.",
                printable, names->str);
}

char *card_model_words(const struct card_model *card)
{
    return g_strconcat(card->title, card->validated ? NULL : ", not validated", NULL);
}
