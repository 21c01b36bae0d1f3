// plant FILE: prints the mutants of a file for mutants.py, as a line of JSON for each.
#include <jansson.h>
#include <stdio.h>

#include "grader/mutation/mutants.h"

int main(int count, char **words)
{
    g_autoptr(GError) error = NULL;
    struct source *source = count == 2 ? source_read(words[1], NULL, &error) : NULL;
    if (!source) {
        fprintf(stderr, "%s\n", error ? error->message : "usage: plant FILE");
        return 2;
    }
    g_autoptr(GPtrArray) mutants = mutants_of(source_main(source));
    for (unsigned i = 0; i < mutants->len; i++) {
        const struct mutant *mutant = mutants->pdata[i];
        g_autofree char *text = mutant_text(mutant, source_main(source));
        json_t *object = json_pack("{ss ss si ss}", "key", mutant->key, "operator",
                                   mutant->operator_name, "line", (int)mutant->line, "text", text);
        json_dumpf(object, stdout, 0);
        putchar('\n');
        json_decref(object);
    }
    source_unref(source);
    return 0;
}
