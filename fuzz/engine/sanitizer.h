/* Turns a sanitizer's report into a finding. */
#ifndef HP_ENGINE_SANITIZER_H
#define HP_ENGINE_SANITIZER_H

struct hp_executor;

void hp_sanitizer_report_to(struct hp_executor *executor);

#endif
