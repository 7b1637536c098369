/* The page's charts of each fuzzing run over time. */
#include "report/sections.h"

#include <math.h>

enum {
    LEFT = 48,
    RIGHT = 280,
    TOP = 10,
    BOTTOM = 120,
};

/* An axis ends on a multiple of its step. */
struct axis {
    double step;
    int steps;
};

static struct axis axis_for(double most, double least_step)
{
    const double step = hp_round_step(fmax(most / 4, least_step));
    return (struct axis){step, (int)fmax(ceil(most / step), 1)};
}

static double place(struct axis axis, double value, double from, double to)
{
    return from + (to - from) * fmin(value / (axis.step * axis.steps), 1);
}

static void draw_axes(FILE *out, struct axis across, struct axis up)
{
    for (int i = 0; i <= up.steps; i++) {
        const double y = place(up, i * up.step, BOTTOM, TOP);
        fprintf(out, "<path d='M%d %.1fH%d'/><text x='%d' y='%.1f' text-anchor='end'>%s</text>",
                LEFT, y, RIGHT, LEFT - 6, y + 4, hp_figure_short(i * up.step).text);
    }
    for (int i = 0; i <= across.steps; i++)
        fprintf(out, "<text x='%.1f' y='%d' text-anchor='middle'>%g s</text>",
                place(across, i * across.step, LEFT, RIGHT), BOTTOM + 18, i * across.step);
}

/* `last` is the value when the run ended. */
static void draw_chart(FILE *out, const json_t *run, const char *title, const char *key,
                       double last)
{
    const double seconds = hp_member_number(run, "seconds");
    const struct axis across = axis_for(seconds, 0.01);
    const struct axis up = axis_for(last, 1);
    fprintf(out, "<figure><figcaption>%s</figcaption><svg viewBox='0 0 %d %d' role='img' ", title,
            RIGHT + 24, BOTTOM + 24);
    fprintf(out, "aria-label='%s over time'>", title);
    draw_axes(out, across, up);
    fprintf(out, "<path class='curve' d='M%d %d", LEFT, BOTTOM);
    const json_t *item;
    HP_EACH(item, json_object_get(run, "progress"))
        fprintf(out, " %.1f %.1f", place(across, hp_member_number(item, "seconds"), LEFT, RIGHT),
                place(up, hp_member_number(item, key), BOTTOM, TOP));
    fprintf(out, " %.1f %.1f'/>", place(across, seconds, LEFT, RIGHT),
            place(up, last, BOTTOM, TOP));
    HP_EACH(item, json_object_get(run, "findings")) {
        fprintf(out, "<path class='found' d='M%.1f %dV%d'>",
                place(across, hp_member_number(item, "seconds"), LEFT, RIGHT), TOP, BOTTOM);
        hp_between(out, "<title>", hp_member_text(item, "property"), "</title></path>");
    }
    fputs("</svg></figure>\n", out);
}

void hp_section_progress(FILE *out, const struct hp_results *results)
{
    size_t count = 0;
    const json_t *run;
    HP_EACH(run, results->runs) {
        const json_t *counters = json_object_get(run, "counters");
        if (!hp_run_fuzzed(run))
            continue;
        if (count++ == 0)
            fputs("<h2 id='progress'>Progress</h2>\n", out);
        hp_between(out, "<h3>", hp_member_text(run, "target"), "</h3>\n<div class='charts'>\n");
        draw_chart(out, run, "Operations", "operations", hp_member_number(run, "operations"));
        draw_chart(out, run, "Inputs kept", "kept", hp_member_number(run, "kept"));
        if (hp_member_number(counters, "total") > 0)
            draw_chart(out, run, "Counters reached", "reached",
                       hp_member_number(counters, "reached"));
        fputs("</div>\n", out);
        if (hp_member_length(run, "findings"))
            fputs("<p class='note'>A dashed line marks when a finding was first seen.</p>\n", out);
    }
}
