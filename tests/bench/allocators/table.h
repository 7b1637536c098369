/* The tables of the allocator benchmark: what each compares, and its figures. */
#ifndef HEAPPROOF_BENCH_TABLE_H
#define HEAPPROOF_BENCH_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#define MAX_COLUMNS 8
#define MAX_ROWS 64

struct subject {
    const char *name;
    const char *worker;      /* the program is worker-WORKER, beside the benchmark's own */
    const char *settings[3]; /* NAME=VALUE for its environment; ends with NULL */
    const char *preload;     /* a library's path from that directory, or NULL */
    bool is_peer;            /* a rival, and neither ours nor the floor */
};

/* A column for each subject, ours first, and a row for each figure in `unit` of each workload. */
struct plan {
    const char *name;
    const char *caption;
    const char *chart; /* its file in the docs, or NULL */
    const char *unit;
    const char *max_size;
    const char *threads;
    unsigned rounds;
    bool compares;                  /* with ratios, and their geometric means */
    const struct subject *subjects; /* ends with a null name */
    const char *const *workloads;   /* ends with NULL */
};

struct row {
    char label[80];
    double least[MAX_COLUMNS];
};

struct table {
    const struct plan *plan;
    size_t columns;
    const struct subject *subjects[MAX_COLUMNS];
    size_t rows;
    struct row row[MAX_ROWS];
};

/* Ends with a null name. */
extern const struct plan plans[];

/* Keeps `value` if it is the least so far in its cell. */
void table_record(struct table *table, const char *label, size_t column, double value);

/* The geometric mean, over the rows, of a column's figure divided by ours. */
double table_mean_ratio(const struct table *table, size_t column);

/* Whether the plan asks for ratios, and both our allocator and a peer were run. */
bool table_compares(const struct table *table);

void table_print_markdown(const struct table *table, FILE *out);
void table_print_chart(const struct table *table, FILE *out);

/* Replaces the table, and its chart, in the manual in `directory`. */
void table_update_docs(const struct table *table, const char *directory);

#endif
