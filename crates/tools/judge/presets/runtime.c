/* The run-time system of the Scheme course, for any week:

       cc -c -DWEEK=15 runtime.c && cc -o t t.s runtime.o && ./t

   It calls the compiled program with a stack and a heap, and prints the result: an integer up to
   week 9, and from week 10 a datum in the course's representation. */

#include <stdint.h>
#include <stdio.h>

#ifndef WEEK
#define WEEK 15
#endif

enum { WORDS = 100000, MOST_DEPTH = 100, MOST_LENGTH = 1000 };
enum { FIXNUM = 0, PAIR = 1, PROCEDURE = 2, VECTOR = 3, TAG_BITS = 3, TAG_MASK = 7 };
enum { FALSE = 6, TRUE = 14, NIL = 22, VOID = 30 };

extern int64_t entry(int64_t *stack, int64_t *heap) __asm__("_scheme_entry");

static int64_t stack[WORDS], heap[WORDS];

static const int64_t *fields(int64_t value) { return (const int64_t *)(value & ~TAG_MASK); }

static void print(int64_t value, int depth);

static void print_list(int64_t value, int depth) {
    for (int length = 1;; length++) {
        print(fields(value)[0], depth);
        value = fields(value)[1];
        if (value == NIL) return;
        if ((value & TAG_MASK) != PAIR) break;
        if (length == MOST_LENGTH) {
            fputs(" ...", stdout);
            return;
        }
        putchar(' ');
    }
    fputs(" . ", stdout);
    print(value, depth);
}

static void print_elements(int64_t vector, int depth) {
    for (int64_t index = 0; index < fields(vector)[0] >> TAG_BITS; index++) {
        if (index == MOST_LENGTH) {
            fputs(" ...", stdout);
            return;
        }
        if (index > 0) putchar(' ');
        print(fields(vector)[index + 1], depth);
    }
}

static void print(int64_t value, int depth) {
    int tag = value & TAG_MASK;
    if (tag == PAIR || tag == VECTOR) {
        fputs(tag == PAIR ? "(" : "#(", stdout);
        if (depth == MOST_DEPTH) fputs("...", stdout);
        else (tag == PAIR ? print_list : print_elements)(value, depth + 1);
        putchar(')');
    } else if (tag == FIXNUM) printf("%lld", (long long)(value >> TAG_BITS));
    else if (tag == PROCEDURE) fputs("#<procedure>", stdout);
    else if (value == FALSE) fputs("#f", stdout);
    else if (value == TRUE) fputs("#t", stdout);
    else if (value == NIL) fputs("()", stdout);
    else if (value == VOID) fputs("#<void>", stdout);
    else printf("#<unknown %lld>", (long long)value);
}

int main(void) {
    int64_t result = entry(stack, heap);
    if (WEEK < 10) printf("%lld", (long long)result);
    else print(result, 0);
    putchar('\n');
    return 0;
}
