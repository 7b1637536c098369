/* Puts a table into a page of the manual, in place of the one that is there. */
#include "base/die.h"
#include "base/file.h"
#include "table.h"

#include <stdlib.h>
#include <string.h>

static struct hp_bytes render(const struct table *table,
                              void (*print)(const struct table *table, FILE *out))
{
    struct hp_bytes text = {NULL, 0};
    FILE *out = hp_need(open_memstream(&text.data, &text.size));
    print(table, out);
    if (fclose(out) != 0)
        hp_die("out of memory");
    return text;
}

static void update_chart(const struct table *table, const char *directory)
{
    char *path = hp_format("%s/%s", directory, table->plan->chart);
    const struct hp_bytes chart = render(table, table_print_chart);
    hp_file_write(path, chart);
    free(chart.data);
    free(path);
}

void table_update_docs(const struct table *table, const char *directory)
{
    const char *const closing = "<!-- end -->";
    char *opening = hp_format("<!-- table: %s -->", table->plan->name);
    char *path = hp_format("%s/allocator-speed.md", directory);
    char *old = hp_file_read(path).data;
    const char *start = strstr(old, opening);
    const char *end = start == NULL ? NULL : strstr(start, closing);
    if (end == NULL)
        hp_die("%s lacks the marks %s and %s", path, opening, closing);

    char *figures = render(table, table_print_markdown).data;
    char *page = hp_format("%.*s%s\n%s\n%s", (int)(start - old), old, opening, figures, end);
    hp_file_write(path, (struct hp_bytes){page, strlen(page)});
    if (table->plan->chart != NULL && table_compares(table))
        update_chart(table, directory);
    free(page);
    free(figures);
    free(old);
    free(path);
    free(opening);
}
