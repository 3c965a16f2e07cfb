/* The run-time system for week 1 of the Scheme course:

       lectern course p523 registers.ss > t.s
       gcc -o t t.s runtime.c
       ./t
*/

#include <stdio.h>

/* The assembly symbol is `_scheme_entry`. On macOS, C adds that underscore by itself. */
#ifdef __APPLE__
#define SCHEME_ENTRY scheme_entry
#else
#define SCHEME_ENTRY _scheme_entry
#endif

extern long SCHEME_ENTRY(void);

int main(int argc, char *argv[]) {
    if (argc != 1) {
        fprintf(stderr, "usage: %s\n", argv[0]);
        return 1;
    }
    printf("%ld\n", SCHEME_ENTRY());
    return 0;
}
