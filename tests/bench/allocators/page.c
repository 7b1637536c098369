/* Puts a table into a page of the manual, in place of the one that is there. */
#define _GNU_SOURCE
#include "table.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>

__attribute__((noinline)) static char *read_text(const char *path)
{
    char *text = NULL;
    size_t capacity = 0;
    FILE *in = fopen(path, "r");
    if (in == NULL)
        err(2, "%s", path);
    if (getdelim(&text, &capacity, '\0', in) < 0)
        errx(2, "%s is empty, or no file", path);
    fclose(in);
    return text;
}

static char *join(const char *first, const char *second, const char *third)
{
    char *text = NULL;
    if (asprintf(&text, "%s%s%s", first, second, third) < 0)
        errx(2, "out of memory");
    return text;
}

/* A file is written under another name first, so that a failure loses nothing. */
struct draft {
    char *path;
    FILE *out;
};

static struct draft begin_draft(const char *path)
{
    struct draft draft = {.path = join(path, ".new", "")};
    if ((draft.out = fopen(draft.path, "w")) == NULL)
        err(2, "%s", draft.path);
    return draft;
}

static void publish(struct draft draft, const char *path)
{
    if (ferror(draft.out) || fclose(draft.out) != 0 || rename(draft.path, path) != 0)
        err(2, "%s", draft.path);
    free(draft.path);
}

static void update_chart(const struct table *table, const char *directory)
{
    char *path = join(directory, "/", table->plan->chart);
    const struct draft draft = begin_draft(path);
    table_print_chart(table, draft.out);
    publish(draft, path);
    free(path);
}

void table_update_docs(const struct table *table, const char *directory)
{
    const char *const closing = "<!-- end -->";
    char *opening = join("<!-- table: ", table->plan->name, " -->");
    char *path = join(directory, "/", "allocator-speed.md");
    char *text = read_text(path);
    const char *start = strstr(text, opening);
    const char *end = start == NULL ? NULL : strstr(start, closing);
    if (end == NULL)
        errx(2, "%s lacks the marks %s and %s", path, opening, closing);

    const struct draft draft = begin_draft(path);
    fprintf(draft.out, "%.*s%s\n", (int)(start - text), text, opening);
    table_print_markdown(table, draft.out);
    fprintf(draft.out, "\n%s", end);
    publish(draft, path);
    if (table->plan->chart != NULL && table_compares(table))
        update_chart(table, directory);
    free(text);
    free(path);
    free(opening);
}
