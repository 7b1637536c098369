/* Which bytes of the address space are taken: exact to the byte, in time that does not depend on
 * the number of blocks and is bounded for a block of any size. */
#ifndef HP_MODEL_OWNERSHIP_H
#define HP_MODEL_OWNERSHIP_H

#include <stdbool.h>
#include <stdint.h>

struct hp_ownership;

struct hp_ownership *hp_ownership_new(void);

/* Ranges do not wrap. After a claim fails, because a byte was taken, only `touches` may be used. */
bool hp_ownership_claim(struct hp_ownership *ownership, uint64_t start, uint64_t size);
void hp_ownership_release(struct hp_ownership *ownership, uint64_t start, uint64_t size);
bool hp_ownership_touches(struct hp_ownership *ownership, uint64_t start, uint64_t size);

#endif
