/* A box adds to the cells at its corners only. Running sums then give what covers each cell. */
#include "report/shading.h"

#include "base/die.h"

#include <math.h>
#include <stdlib.h>

#define CELL 3 /* pixels */
#define SHADES 4
#define FAINTEST 1e-6 /* less is the sums' rounding */

const char *const hp_use_names[HP_USES] = {
    [HP_USE_LIVE] = "live", [HP_USE_FREE] = "free", [HP_USE_OVERHEAD] = "overhead"};

struct hp_shading hp_shading_make(double width, double height)
{
    struct hp_shading shading = {(size_t)width / CELL + 3, (size_t)height / CELL + 3, {NULL}};
    for (size_t use = HP_USE_LIVE; use < HP_USES; use++)
        shading.cover[use] = hp_need(calloc(shading.columns * shading.rows, sizeof(double)));
    return shading;
}

static void add_corner(double *cover, size_t columns, double x, double y, double sign)
{
    const size_t column = (size_t)(x / CELL);
    const size_t row = (size_t)(y / CELL);
    const double across = x / CELL - (double)column;
    const double down = y / CELL - (double)row;
    double *cell = cover + row * columns + column;
    cell[0] += sign * (1 - across) * (1 - down);
    cell[1] += sign * across * (1 - down);
    cell[columns] += sign * (1 - across) * down;
    cell[columns + 1] += sign * across * down;
}

void hp_shading_add(struct hp_shading *shading, enum hp_use use, struct hp_box box)
{
    add_corner(shading->cover[use], shading->columns, box.left, box.top, 1);
    add_corner(shading->cover[use], shading->columns, box.right, box.top, -1);
    add_corner(shading->cover[use], shading->columns, box.left, box.bottom, -1);
    add_corner(shading->cover[use], shading->columns, box.right, box.bottom, 1);
}

static void sum_up(double *cover, size_t columns, size_t rows)
{
    for (size_t row = 0; row < rows; row++) {
        double sum = 0;
        for (size_t i = row * columns; i < (row + 1) * columns; i++) {
            sum += cover[i];
            cover[i] = sum + (row ? cover[i - columns] : 0);
        }
    }
}

/* A cell has one use and one shade of it. Walks are the rarer news, so live blocks win unless they
 * are few. */
static size_t ink_of(const struct hp_shading *shading, size_t cell)
{
    const double live = shading->cover[HP_USE_LIVE][cell];
    size_t use = shading->cover[HP_USE_FREE][cell] >= shading->cover[HP_USE_OVERHEAD][cell]
                     ? HP_USE_FREE
                     : HP_USE_OVERHEAD;
    if (live * 2 * SHADES >= shading->cover[use][cell])
        use = HP_USE_LIVE;
    const double cover = shading->cover[use][cell];
    return cover < FAINTEST ? 0 : use * SHADES + (size_t)fmin(cover * SHADES, SHADES - 1);
}

/* Blocks last, so runs go down the columns. */
static void write_runs(const struct hp_shading *shading, const uint8_t *inks, size_t ink, FILE *out)
{
    for (size_t column = 0; column < shading->columns; column++) {
        const uint8_t *cells = inks + column * shading->rows;
        size_t pen = 0;
        for (size_t row = 0, end = 1; row < shading->rows; row = end++) {
            if (cells[row] != ink)
                continue;
            while (end < shading->rows && cells[end] == ink)
                end++;
            if (pen)
                fprintf(out, "m0 %zuv%zu", row - pen, end - row);
            else
                fprintf(out, "M%zu %zuv%zu", column, row, end - row);
            pen = end;
        }
    }
}

void hp_shading_finish(struct hp_shading *shading, FILE *out)
{
    for (size_t use = HP_USE_LIVE; use < HP_USES; use++)
        sum_up(shading->cover[use], shading->columns, shading->rows);
    uint8_t *inks = hp_need(calloc(shading->columns, shading->rows));
    for (size_t cell = 0; cell < shading->columns * shading->rows; cell++)
        inks[cell % shading->columns * shading->rows + cell / shading->columns] =
            (uint8_t)ink_of(shading, cell);
    fprintf(out, "<g class='cells' transform='scale(%d) translate(.5)'>\n", CELL);
    for (size_t ink = HP_USE_LIVE * SHADES; ink < HP_USES * SHADES; ink++) {
        fprintf(out, "<path class='%s' opacity='%g' d='M0 0", hp_use_names[ink / SHADES],
                (double)(ink % SHADES + 1) / SHADES);
        write_runs(shading, inks, ink, out);
        fputs("'/>\n", out);
    }
    fputs("</g>\n", out);
    free(inks);
    for (size_t use = HP_USE_LIVE; use < HP_USES; use++)
        free(shading->cover[use]);
}
