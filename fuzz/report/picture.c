/* Draws a heap over time as SVG: addresses across, steps down. */
#include "report/picture.h"

#include "base/file.h"
#include "engine/explain.h"
#include "report/markup.h"
#include "report/scene.h"
#include "trace/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    LINE_LETTERS = 132,
    STEP_LETTERS = 30,
    CAPTION_LINES = 8,
    MOST_BOXES = 1500,
};

/* In pixels. */
#define WIDTH 1000.0
#define MARGIN 14.0
#define LEFT 290.0 /* of the plot */
#define PLOT_WIDTH 654.0
#define LINE 17.0
#define LETTER 7.3 /* its width */
#define LEAST_MARK 4.0
#define BAR 20.0

static const char style[] =
    "<style>.heap text{font:12px 'DejaVu Sans Mono',Menlo,Consolas,monospace;fill:#1c2430;"
    "white-space:pre}.heap .dim{fill:#5d6878}.heap .head{font-weight:bold}.heap .bad{fill:#b3172b}"
    ".heap .band{fill:#f4f5f7}.heap .rule{stroke:#d5d9df}.heap .now{fill:#d6273d;opacity:.1}"
    ".heap .live{fill:#a9c8ee;stroke:#3a72b8}.heap .free{fill:#e0f1dc;stroke:#9ccb95}"
    ".heap .overhead{fill:#dddfe3;stroke:#b9bec6}.heap .cells path{fill:none}"
    ".heap .mark0{fill:#ee4b5e;fill-opacity:.75;stroke:#b3172b}"
    ".heap .mark1{fill:#ffc247;stroke:#9a6200}"
    ".heap .ring{fill:none;stroke:#b3172b;stroke-width:2}"
    ".heap .shared{fill:none;stroke:#1c2430;stroke-dasharray:3 2}</style>\n";

static void open_text(FILE *out, const char *class, double x, double y)
{
    fprintf(out, "<text class='%s' x='%.1f' y='%.1f'>", class, x, y);
}

static void open_box(FILE *out, const char *class, struct hp_box box)
{
    fprintf(out, "<rect class='%s' x='%.1f' y='%.1f' width='%.1f' height='%.1f'>", class, box.left,
            box.top, fmax(box.right - box.left, 1), fmax(box.bottom - box.top, 1));
}

static void draw_box(FILE *out, const char *class, struct hp_box box)
{
    open_box(out, class, box);
    fputs("</rect>\n", out);
}

/* The functions that take `y` draw below it, and return where they ended. */
static double draw_caption(FILE *out, const struct hp_scene *scene, double y)
{
    struct hp_bytes words = {0};
    FILE *caption = hp_need(open_memstream(&words.data, &words.size));
    if (scene->finding)
        hp_explain(caption, scene->finding, scene->trace, scene->target, "");
    else if (scene->history->cut)
        fprintf(caption, "%s: the first %s calls, after which drawing stopped", scene->target,
                hp_figure_exact(scene->history->now).text);
    else
        fprintf(caption, "%s: nothing found in %s step%s", scene->target,
                hp_figure_exact(scene->trace->length).text, scene->trace->length == 1 ? "" : "s");
    fclose(caption);
    const char *class = scene->finding ? "head bad" : "head";
    char *rest = words.data;
    for (int lines = 0; rest; class = "") {
        for (const char *line = strsep(&rest, "\n"); *line && lines < CAPTION_LINES; lines++) {
            open_text(out, class, MARGIN, y += LINE);
            line = hp_markup_some(out, line, LINE_LETTERS);
            fputs("</text>\n", out);
        }
    }
    free(words.data);
    return y;
}

static void draw_bands(FILE *out, const struct hp_scene *scene)
{
    const struct hp_address_scale *scale = &scene->addresses;
    for (size_t i = 0; i < scale->band_count; i++) {
        const struct hp_band band = scale->bands[i];
        const double left = scale->places[band.first];
        draw_box(out, "band",
                 (struct hp_box){left, 0, scale->places[band.last], scene->time.height});
        fprintf(out, "<path class='rule' d='M%.1f -32V0'/>", left);
        open_text(out, "", left + 4, -21);
        fprintf(out, "0x%" PRIx64 "</text>", scale->edges[band.first]);
        open_text(out, "dim", left + 4, -6);
        fprintf(out, "%s</text>\n",
                hp_figure_bytes(scale->edges[band.last] - scale->edges[band.first]).text);
    }
}

static void draw_step(FILE *out, const struct hp_scene *scene, uint32_t op, const char *class,
                      double top)
{
    const double y = top + HP_ROW_HEIGHT / 2.0 + 4;
    fprintf(out, "<path class='rule' d='M%g %.1fH%g'/>", MARGIN - LEFT, top, PLOT_WIDTH);
    open_text(out, class, MARGIN - LEFT, y);
    if (op >= scene->trace->length) {
        fprintf(out, "%6s (all is freed)</text>\n", "end");
        return;
    }
    struct hp_bytes words = {0};
    FILE *step = hp_need(open_memstream(&words.data, &words.size));
    hp_text_print_op(step, scene->trace, op);
    fclose(step);
    fprintf(out, "%6" PRIu32 " ", op + 1);
    if (*hp_markup_some(out, words.data, STEP_LETTERS - (words.size > STEP_LETTERS))) {
        fputs("…<title>", out);
        hp_markup_text(out, words.data);
        fputs("</title>", out);
    }
    fputs("</text>\n", out);
    free(words.data);
}

/* The step that failed has the last row, or else the room that follows it. */
static void draw_steps(FILE *out, const struct hp_scene *scene)
{
    const struct hp_history *history = scene->history;
    const struct hp_time_scale *time = &scene->time;
    size_t count = HP_MIN(history->milestone_count, HP_MAX_MILESTONES);
    double end = time->height - HP_ROW_HEIGHT;
    if (scene->finding) {
        if (time->has_rows && count && history->milestones[count - 1].op == scene->finding->op)
            end = time->places[--count];
        draw_box(out, "now", (struct hp_box){MARGIN - LEFT, end, 0, time->height});
        draw_step(out, scene, scene->finding->op, "head bad", end);
    }
    double taken = 0;
    for (size_t i = 0; i < count; i++) {
        const double top = hp_time_place(time, history->milestones[i].moment);
        if (!time->has_rows && (top < taken || (scene->finding && top + HP_ROW_HEIGHT > end)))
            continue;
        draw_step(out, scene, history->milestones[i].op, "", top);
        taken = top + HP_ROW_HEIGHT;
    }
    if (time->has_rows)
        return;
    open_text(out, "dim", PLOT_WIDTH + 6, -6);
    fputs("calls</text>", out);
    const uint64_t step = (uint64_t)hp_round_step(fmax(history->now / 8.0, 1));
    for (uint64_t calls = step; calls <= history->now; calls += step) {
        open_text(out, "dim", PLOT_WIDTH + 6, hp_time_place(time, (double)calls) + 4);
        fprintf(out, "%s</text>\n", hp_figure_short((double)calls).text);
    }
}

static const char *name_of(const struct hp_scene *scene, const struct hp_spell *spell,
                           char room[HP_NAME_SIZE])
{
    const struct hp_trace *trace = scene->trace;
    if (spell->use != HP_USE_LIVE)
        return hp_use_names[spell->use];
    if (spell->link >= trace->length || !hp_op_has_size(&trace->ops[spell->link]))
        return "";
    return hp_text_name(trace, trace->ops[spell->link].name, room);
}

/* With as much of its name and size as fits, and the rest for the pointer. */
static void draw_spell(FILE *out, const struct hp_scene *scene, const struct hp_spell *spell,
                       const char *class, struct hp_box box)
{
    char room[HP_NAME_SIZE];
    const char *name = name_of(scene, spell, room);
    const struct hp_figure size = hp_figure_bytes(spell->size);
    open_box(out, class, box);
    fputs("<title>", out);
    hp_markup_text(out, name);
    fprintf(out, " [0x%" PRIx64 ", 0x%" PRIx64 "), %s</title></rect>\n", spell->start,
            hp_spell_end(spell), size.text);
    const double letters = (box.right - box.left - 6) / LETTER;
    if (box.bottom - box.top < LINE || letters < (double)strlen(name))
        return;
    const bool sized = letters >= (double)(strlen(name) + 1 + strlen(size.text));
    open_text(out, spell->use == HP_USE_LIVE ? "" : "dim", box.left + 4, box.top + 14);
    hp_markup_text(out, name);
    fprintf(out, " %s</text>\n", sized ? size.text : "");
}

static void draw_spells(FILE *out, const struct hp_scene *scene)
{
    if (scene->count <= MOST_BOXES) {
        for (const struct hp_spell *spell = scene->spells; spell < scene->spells + scene->count;
             spell++)
            draw_spell(out, scene, spell, hp_use_names[spell->use], hp_scene_box(scene, spell));
        return;
    }
    struct hp_shading shading = hp_shading_make(PLOT_WIDTH, scene->time.height);
    for (size_t i = 0; i < scene->count; i++)
        hp_shading_add(&shading, scene->spells[i].use, hp_scene_box(scene, &scene->spells[i]));
    hp_shading_finish(&shading, out);
}

static const char *const mark_classes[] = {"mark0", "mark1"};

static void draw_marks(FILE *out, const struct hp_scene *scene)
{
    for (size_t i = scene->exhibit_count; i-- > 0;) {
        const struct hp_spell *spell = &scene->spells[scene->count + i];
        struct hp_box box = hp_scene_box(scene, spell);
        const double middle = (box.left + box.right) / 2;
        if (box.right - box.left < 3 * LEAST_MARK)
            fprintf(out, "<circle class='ring' cx='%.1f' cy='%.1f' r='15'/>", middle,
                    box.bottom - HP_ROW_HEIGHT / 2.0);
        box.left = fmin(box.left, middle - LEAST_MARK / 2.0);
        box.right = fmax(box.right, middle + LEAST_MARK / 2.0);
        draw_spell(out, scene, spell, mark_classes[i % 2], box);
    }
}

static double draw_shared(FILE *out, const struct hp_address_scale *scale,
                          const struct hp_spell pair[2], double top, double y)
{
    const uint64_t start = HP_MAX(pair[0].start, pair[1].start);
    const uint64_t end = HP_MIN(hp_spell_end(&pair[0]), hp_spell_end(&pair[1]));
    if (start >= end)
        return y;
    const struct hp_box box = {hp_address_place(scale, start), top, hp_address_place(scale, end),
                               y + 4};
    draw_box(out, "shared", box);
    open_text(out, "head", fmin(box.left, PLOT_WIDTH - 24 * LETTER), y += LINE + 2);
    fprintf(out, "%s byte%s in both</text>\n", hp_figure_exact(end - start).text,
            end - start == 1 ? "" : "s");
    return y;
}

/* The evidence alone, on a scale of its own. */
static double draw_close_up(FILE *out, const struct hp_scene *scene, double y)
{
    const struct hp_spell *spells = scene->spells + scene->count;
    struct hp_address_scale scale = hp_address_scale_make(spells, scene->exhibit_count, PLOT_WIDTH);
    const double top = y += LINE;
    for (size_t i = 0; i < scene->exhibit_count; i++) {
        char role[sizeof scene->finding->exhibits[i].role + 1] = {0};
        memcpy(role, scene->finding->exhibits[i].role, sizeof role - 1);
        y += 4;
        open_text(out, "", MARGIN - LEFT, y + 14);
        fprintf(out, "%-10s", i ? "" : "close-up:");
        hp_markup_text(out, role);
        fputs("</text>", out);
        draw_spell(out, scene, &spells[i], mark_classes[i % 2],
                   (struct hp_box){hp_address_place(&scale, spells[i].start), y,
                                   hp_address_place(&scale, hp_spell_end(&spells[i])), y + BAR});
        y += BAR;
    }
    if (scene->exhibit_count == 2)
        y = draw_shared(out, &scale, spells, top, y);
    hp_address_scale_clear(&scale);
    return y;
}

static double draw_legend(FILE *out, const struct hp_scene *scene, double y)
{
    double x = MARGIN - LEFT;
    y += 1.5 * LINE;
    for (size_t use = HP_USE_LIVE; use < HP_USES; use++) {
        if (!scene->shows[use])
            continue;
        draw_box(out, hp_use_names[use], (struct hp_box){x, y - 10, x + 12, y + 2});
        open_text(out, "dim", x + 18, y);
        fprintf(out, "%s</text>\n", hp_use_names[use]);
        x += 36 + LETTER * (double)strlen(hp_use_names[use]);
    }
    open_text(out, "dim", 0, y);
    fprintf(out, "Addresses are in order; long stretches are compressed.%s</text>\n",
            scene->count > MOST_BOXES ? " Darker is fuller." : "");
    return y;
}

/* Returns the height. */
static double draw(FILE *out, const struct hp_scene *scene)
{
    const double top = draw_caption(out, scene, MARGIN - 4) + 48;
    fprintf(out, "<g transform='translate(%g %.0f)'>\n", LEFT, top);
    open_text(out, "dim", MARGIN - LEFT, -6);
    fputs("  step</text>\n", out);
    draw_bands(out, scene);
    draw_steps(out, scene);
    draw_spells(out, scene);
    draw_marks(out, scene);
    double y = scene->time.height;
    if (scene->finding && scene->exhibit_count)
        y = draw_close_up(out, scene, y);
    y = draw_legend(out, scene, y);
    fputs("</g>\n", out);
    return top + y + MARGIN;
}

void hp_picture_write(FILE *out, const char *target, const struct hp_trace *trace,
                      const struct hp_history *history, const struct hp_finding *finding)
{
    struct hp_scene scene = {
        .target = target, .trace = trace, .history = history, .finding = finding};
    hp_scene_compose(&scene, PLOT_WIDTH);
    struct hp_bytes body = {0};
    FILE *drawing = hp_need(open_memstream(&body.data, &body.size));
    const double height = draw(drawing, &scene);
    fclose(drawing);
    fprintf(
        out,
        "<svg xmlns='http://www.w3.org/2000/svg' class='heap' width='%g' height='%.0f' "
        "viewBox='0 0 %g %.0f' xml:space='preserve' role='img' aria-label='The heap over time'>\n%s"
        "<rect width='100%%' height='100%%' fill='#fff'/>\n%s</svg>\n",
        WIDTH, height, WIDTH, height, style, body.data);
    free(body.data);
    hp_scene_clear(&scene);
}
