/* Text and numbers as they go into a page or a picture. */
#include "report/markup.h"

#include "base/die.h"

#include <inttypes.h>
#include <locale.h>
#include <math.h>
#include <string.h>
#include <wchar.h>

static locale_t utf8(void)
{
    static locale_t locale;
    if (!locale)
        locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    return locale; /* without it, only ASCII is kept */
}

static int is_text(wchar_t character)
{
    if (character < ' ')
        return character == '\n' || character == '\t';
    return character < 0x7f || (character >= 0xa0 && character < 0xfffe) ||
           (character > 0xffff && character <= 0x10ffff);
}

const char *hp_markup_some(FILE *out, const char *text, size_t limit)
{
    const locale_t before = uselocale(utf8());
    for (; *text && limit > 0; limit--) {
        wchar_t character = 0;
        size_t length = mbrtowc(&character, text, strnlen(text, 4), &(mbstate_t){0});
        if (length > 4) {
            character = 0;
            length = 1;
        }
        if (!is_text(character))
            fputs("\xef\xbf\xbd", out);
        else if (strchr("&<>\"'", *text))
            fprintf(out, "&#%d;", *text);
        else
            fwrite(text, 1, length, out);
        text += length;
    }
    uselocale(before);
    return text;
}

void hp_markup_text(FILE *out, const char *text)
{
    hp_markup_some(out, text ? text : "", SIZE_MAX);
}

struct hp_figure hp_figure_exact(uint64_t count)
{
    char digits[24];
    struct hp_figure figure = {{0}};
    const int length = snprintf(digits, sizeof digits, "%" PRIu64, count);
    char *next = figure.text;
    for (int i = 0; i < length; i++) {
        if (i > 0 && (length - i) % 3 == 0)
            *next++ = ',';
        *next++ = digits[i];
    }
    return figure;
}

static struct hp_figure scaled(double value, double base, const char *const units[7])
{
    struct hp_figure figure;
    size_t unit = 0;
    for (; unit < 6 && value >= base; unit++)
        value /= base;
    snprintf(figure.text, sizeof figure.text, "%.*g%s", value < 999 ? 3 : 4, value, units[unit]);
    return figure;
}

struct hp_figure hp_figure_short(double count)
{
    return scaled(count, 1000, (const char *const[]){"", " k", " M", " G", " T", " P", " E"});
}

struct hp_figure hp_figure_bytes(uint64_t bytes)
{
    return scaled((double)bytes, 1024,
                  (const char *const[]){" B", " KiB", " MiB", " GiB", " TiB", " PiB", " EiB"});
}

double hp_round_step(double least)
{
    const double power = pow(10, floor(log10(least)));
    const double ratio = least / power;
    if (ratio <= 2)
        return ratio <= 1 ? power : 2 * power;
    return ratio <= 5 ? 5 * power : 10 * power;
}
