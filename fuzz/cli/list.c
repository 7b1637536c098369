/* heapproof list */
#include "cli/commands.h"
#include "cli/summary.h"

#include <stdlib.h>

enum {
    JSON = 0x100
};

/* NOLINTNEXTLINE(readability-non-const-parameter): argp fixes the type */
static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    (void)argument;
    if (key != JSON)
        return ARGP_ERR_UNKNOWN;
    *(bool *)state->input = true;
    return 0;
}

static void print_table(const uint32_t *checked, size_t count)
{
    printf("%-20s", "");
    for (size_t i = 0; i < count; i++)
        printf(" %7s", hp_built_in_targets[i]);
    for (unsigned property = 0; property < HP_PROPERTIES; property++) {
        printf("\n%-20s", hp_property_names[property]);
        for (size_t i = 0; i < count; i++)
            printf(" %7s", checked[i] & HP_BIT(property) ? "yes" : "-");
    }
    putchar('\n');
}

int hp_cli_list(int argc, char **argv)
{
    static const struct argp_option table[] = {
        {"json", JSON, NULL, 0, "print one JSON object", 0},
        {0},
    };
    const struct argp command = {
        .options = table,
        .parser = parse_option,
        .doc = "Name the built-in targets, and the properties that are checked on each.",
    };
    bool json = false;
    argp_parse(&command, argc, argv, 0, NULL, &json);
    uint32_t checked[HP_COUNT(((const char *[]){HP_BUILT_IN_TARGETS}))];
    json_t *targets = json_array();
    for (size_t i = 0; i < HP_COUNT(checked); i++) {
        struct hp_subject subject = hp_subject_named(hp_built_in_targets[i]);
        struct hp_launch server = hp_server_start(&subject, false);
        checked[i] = server.client.board->description.properties;
        json_array_append_new(targets, json_pack("{s:s, s:o, s:o}", "name", subject.word, "program",
                                                 hp_json_text(subject.program), "properties",
                                                 hp_json_properties(checked[i])));
        hp_launch_end(&server);
    }
    if (json)
        hp_json_print(json_pack("{s:o, s:o}", "properties", hp_json_properties(UINT32_MAX),
                                "targets", targets));
    else
        print_table(checked, HP_COUNT(checked));
    return HP_EXIT_CLEAN;
}
