/* Draws a table as SVG: in each row, a mark for every subject's time as a multiple of ours. */
#include "table.h"

#include <math.h>

#define LEFT 110
#define TOP 78
#define ROW_HEIGHT 22
#define DOUBLING_WIDTH 88
#define LEAST_DOUBLING (-2)
#define MOST_DOUBLING 5
#define WIDTH (LEFT + (MOST_DOUBLING - LEAST_DOUBLING) * DOUBLING_WIDTH + 34)

/* Both shape and colour tell the columns apart. Ours is the line at 1x, and has no mark. */
static const struct {
    const char *colour;
    const char *outline;
} marks[MAX_COLUMNS - 1] = {
    {"#0072b2", "m-5 0a5 5 0 1 0 10 0a5 5 0 1 0-10 0"},
    {"#d55e00", "m-4.5-4.5h9v9h-9z"},
    {"#009e73", "m0-6 6 6-6 6-6-6z"},
    {"#cc79a7", "m0-6 6 11h-12z"},
    {"#e69f00", "m0 6 6-11h-12z"},
    {"#555555", "m-1.5-7h3v14h-3z"},
    {"#56b4e9", "m-6-2h12v4h-12z"},
};

static double x_of(double ratio)
{
    const double doublings = fmin(fmax(log2(ratio), LEAST_DOUBLING), MOST_DOUBLING);
    return LEFT + (doublings - LEAST_DOUBLING) * DOUBLING_WIDTH;
}

static size_t y_of(size_t row)
{
    return TOP + row * ROW_HEIGHT + ROW_HEIGHT / 2;
}

static void draw_mark(FILE *out, size_t column, double x, size_t y)
{
    fprintf(out, "<path d='M%.1f %zu%s' fill='%s' fill-opacity='.85'/>\n", x, y,
            marks[column - 1].outline, marks[column - 1].colour);
}

static void draw_legend(const struct table *table, FILE *out)
{
    fprintf(out,
            "<text x='12' y='22' font-size='15' font-weight='bold'>Time as a multiple of the "
            "%s's: right of the line, the %s is faster</text>\n",
            table->subjects[0]->name, table->subjects[0]->name);
    for (size_t column = 1; column < table->columns; column++) {
        const double x = LEFT + 104 * (double)(column - 1);
        draw_mark(out, column, x, 44);
        fprintf(out, "<text x='%.1f' y='48'>%s</text>\n", x + 11, table->subjects[column]->name);
    }
}

static void draw_axis(FILE *out, size_t rows)
{
    for (int doubling = LEAST_DOUBLING; doubling <= MOST_DOUBLING; doubling++) {
        const double ratio = exp2(doubling);
        fprintf(out, "<path d='M%.1f %dv%zu' stroke='%s'/>\n", x_of(ratio), TOP, rows * ROW_HEIGHT,
                doubling == 0 ? "#000" : "#ccc");
        const char *bound = doubling == LEAST_DOUBLING ? "&#8804;" : "";
        fprintf(out, "<text x='%.1f' y='%d' text-anchor='middle'>%s%gx</text>\n", x_of(ratio),
                TOP - 6, doubling == MOST_DOUBLING ? "&#8805;" : bound, ratio);
    }
}

static void draw_label(FILE *out, size_t row, const char *label, const char *weight)
{
    if (row % 2 == 0)
        fprintf(out, "<rect y='%zu' width='%d' height='%d' fill-opacity='.05'/>\n",
                TOP + row * ROW_HEIGHT, WIDTH, ROW_HEIGHT);
    fprintf(out, "<text x='12' y='%zu' font-weight='%s'>%s</text>\n", y_of(row) + 4, weight, label);
}

void table_print_chart(const struct table *table, FILE *out)
{
    const size_t height = y_of(table->rows + 1);
    fprintf(out,
            "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%zu' viewBox='0 0 %d %zu' "
            "font-family='sans-serif' font-size='13'>\n"
            "<rect width='100%%' height='100%%' fill='#fff'/>\n",
            WIDTH, height, WIDTH, height);
    draw_legend(table, out);
    draw_axis(out, table->rows + 1);
    for (size_t i = 0; i < table->rows; i++) {
        const struct row *row = &table->row[i];
        draw_label(out, i, row->label, "normal");
        for (size_t column = 1; column < table->columns; column++)
            draw_mark(out, column, x_of(row->least[column] / row->least[0]), y_of(i));
    }
    draw_label(out, table->rows, "mean ratio", "bold");
    for (size_t column = 1; column < table->columns; column++)
        draw_mark(out, column, x_of(table_mean_ratio(table, column)), y_of(table->rows));
    fputs("</svg>\n", out);
}
