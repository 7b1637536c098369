/* The program for a built-in target or a user's adapter. Most of its properties rest on the walker
 * and the simulated upstream, so it links the harness rather than repeat it. */
#include "base/bits.h"
#include "repro/text.h"
#include "trace/text.h"

#include <inttypes.h>

static void print_build_line(FILE *out, const struct hp_origin *origin)
{
    fputs(" *   cc -g -fsanitize=address,undefined repro.c ", out);
    /* With `find`, since a slash before a star would open a comment. */
    if (origin->built_in)
        fprintf(out,
                "-DHP_HARNESS_OWNS_POISON -Isrc/include fuzz/targets/%s.c "
                "$(find src/layers src/os -name '*.c')",
                origin->built_in);
    else
        fputs("SOURCES", out);
    fputs(" $(pkg-config --cflags --libs heapproof-replay) -o repro && ./repro\n *\n", out);
    if (origin->built_in)
        fputs(
            " * Run that at the root of heapproof's sources. If heapproof is not installed, first\n"
            " * export PKG_CONFIG_PATH=build/meson-uninstalled.\n",
            out);
    else
        fputs(" * SOURCES are your adapter and your allocator.\n", out);
    fputs(" * It exits 0 if all is well, and else 1, naming the property. */\n", out);
}

void hp_repro_write_for_adapter(FILE *out, const struct hp_origin *origin)
{
    const struct hp_settings *settings = &origin->settings;
    const struct hp_settings usual = HP_DEFAULT_SETTINGS;
    hp_repro_print_title(out, origin);
    print_build_line(out, origin);
    fputs("#include <heapproof/replay.h>\n\nstatic const char *const trace[] = {\n", out);
    for (size_t i = 0; i < origin->trace->length; i++) {
        fputs("    \"", out);
        hp_text_print_op(out, origin->trace, i);
        fputs("\",\n", out);
    }
    fputs("    NULL,\n};\n\nint main(void)\n{\n    return hp_replay(&(struct hp_replay){\n"
          "        .lines = trace,\n",
          out);
    if (settings->strict)
        fputs("        .strict = true,\n", out);
    if (settings->timeout_ms != usual.timeout_ms)
        fprintf(out, "        .timeout_ms = %" PRIu32 ",\n", settings->timeout_ms);
    if (settings->memory_limit != usual.memory_limit)
        fprintf(out, "        .memory_mib = %" PRIu64 ",\n", settings->memory_limit >> 20);
    if (settings->growth_floor != usual.growth_floor)
        fprintf(out, "        .growth_floor_mib = %" PRIu64 ",\n", settings->growth_floor >> 20);
    if (origin->ignored) {
        fputs("        .ignored = (const char *const[]){", out);
        for (size_t i = 0; i < HP_PROPERTIES; i++)
            if (origin->ignored & HP_BIT(i))
                fprintf(out, "\"%s\", ", hp_property_names[i]);
        fputs("NULL},\n", out);
    }
    fputs("    });\n}\n", out);
}
