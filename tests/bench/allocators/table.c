/* Collects a table's figures, and prints them as Markdown. */
#include "table.h"

#include <err.h>
#include <math.h>
#include <string.h>

static struct row *find_row(struct table *table, const char *label)
{
    for (size_t i = 0; i < table->rows; i++)
        if (strcmp(table->row[i].label, label) == 0)
            return &table->row[i];
    if (table->rows == MAX_ROWS || strlen(label) >= sizeof table->row->label)
        errx(2, "the table has no room for '%s'", label);

    struct row *row = &table->row[table->rows++];
    memcpy(row->label, label, strlen(label) + 1);
    for (size_t column = 0; column < MAX_COLUMNS; column++)
        row->least[column] = INFINITY;
    return row;
}

void table_record(struct table *table, const char *label, size_t column, double value)
{
    double *least = &find_row(table, label)->least[column];
    *least = fmin(*least, value);
}

double table_mean_ratio(const struct table *table, size_t column)
{
    double sum = 0;
    for (size_t i = 0; i < table->rows; i++)
        sum += log(table->row[i].least[column] / table->row[i].least[0]);
    return exp(sum / (double)table->rows);
}

static double best_peer(const struct table *table, const struct row *row)
{
    double best = INFINITY;
    for (size_t column = 0; column < table->columns; column++)
        if (table->subjects[column]->is_peer)
            best = fmin(best, row->least[column]);
    return best;
}

bool table_compares(const struct table *table)
{
    return table->plan->compares && table->subjects[0] == table->plan->subjects &&
           isfinite(best_peer(table, table->row));
}

static int label_width(const struct table *table)
{
    size_t width = strlen("mean ratio");
    for (size_t i = 0; i < table->rows; i++)
        if (strlen(table->row[i].label) > width)
            width = strlen(table->row[i].label);
    return (int)width;
}

static int column_width(const char *heading)
{
    return strlen(heading) > 6 ? (int)strlen(heading) : 6;
}

static void print_cell(FILE *out, const char *heading, double value)
{
    fprintf(out, " %*.*f |", column_width(heading), value < 10 ? 2 : 1, value);
}

static void print_rule(FILE *out, int width, const char *end)
{
    for (int i = 0; i <= width; i++)
        fputc('-', out);
    fputs(end, out);
}

static void print_head(FILE *out, const char *unit, int width, const char **headings, size_t count)
{
    fprintf(out, "| %-*s |", width, unit);
    for (size_t i = 0; i < count; i++)
        fprintf(out, " %*s |", column_width(headings[i]), headings[i]);
    fputs("\n|", out);
    print_rule(out, width, "-|");
    for (size_t i = 0; i < count; i++)
        print_rule(out, column_width(headings[i]), ":|");
    fputc('\n', out);
}

void table_print_markdown(const struct table *table, FILE *out)
{
    const char *const lead = "best peer / ours";
    const bool compares = table_compares(table);
    const int width = label_width(table);
    const char *headings[MAX_COLUMNS + 1];
    for (size_t column = 0; column < table->columns; column++)
        headings[column] = table->subjects[column]->name;
    headings[table->columns] = lead;

    fprintf(out, "%s\n\n", table->plan->caption);
    print_head(out, table->plan->unit, width, headings, table->columns + (compares ? 1 : 0));
    double log_leads = 0;
    for (const struct row *row = table->row; row < table->row + table->rows; row++) {
        fprintf(out, "| %-*s |", width, row->label);
        for (size_t column = 0; column < table->columns; column++)
            print_cell(out, table->subjects[column]->name, row->least[column]);
        if (compares) {
            const double ratio = best_peer(table, row) / row->least[0];
            print_cell(out, lead, ratio);
            log_leads += log(ratio);
        }
        fputc('\n', out);
    }
    if (compares) {
        fprintf(out, "| %-*s |", width, "mean ratio");
        for (size_t column = 0; column < table->columns; column++)
            print_cell(out, table->subjects[column]->name, table_mean_ratio(table, column));
        print_cell(out, lead, exp(log_leads / (double)table->rows));
        fputc('\n', out);
    }
}
