//# rt_basics <stdbool.h> <stddef.h> <stdint.h>
_Static_assert(sizeof(int) == 4 && sizeof(long) == 8 && sizeof(void *) == 8, "a 64-bit host");
_Static_assert(-8 >> 1 == -4 && (int32_t)UINT32_MAX == -1, "two's complement integers");
/* The source is free to ask what it already knows, such as whether `x == x`. */
#if defined(__clang__)
#pragma clang diagnostic ignored "-Wtautological-compare"
#pragma clang diagnostic ignored "-Wself-assign"
#elif defined(__GNUC__)
#pragma GCC diagnostic ignored "-Wtautological-compare"
#pragma GCC diagnostic ignored "-Wbool-compare"
#pragma GCC diagnostic ignored "-Waddress"
#endif

//# rt_rounding
/* Every floating operation rounds by itself. */
#if defined(__clang__)
#pragma STDC FP_CONTRACT OFF
#elif defined(__GNUC__) && !defined(__STRICT_ANSI__)
#pragma GCC optimize("fp-contract=off")
#endif

//# rt_math <math.h>

//# rt_memory <string.h>

//# any
/* An integer of 61 bits shifted over the tag 1, or else an address. */
typedef uint64_t any;

//# rt_from_int
static inline any rt_from_int(int64_t n) { return (uint64_t)n << 3 | 1; }

//# rt_to_int
static inline int64_t rt_to_int(any value) { return (int64_t)value >> 3; }

//# rt_is_int
static inline bool rt_is_int(any value) { return value & 1; }

//# rt_from_pair
/* A pair has no header: the tag 2 tells its class. */
static inline any rt_from_pair(void *pair) { return pair ? (uintptr_t)pair + 2 : 0; }

//# rt_to_pair
static inline void *rt_to_pair(any value) { return (void *)(uintptr_t)(value & ~(any)2); }

//# rt_is_pair
static inline bool rt_is_pair(any value) { return value % 8 == 2; }

//# rt_object
static inline void *rt_object(any value) { return value % 8 ? NULL : (void *)(uintptr_t)value; }

//# rt_header
/* What lies just before an object's fields or elements. */
typedef struct {
    uint32_t class;
    int32_t length;
} rt_header;

//# rt_header_of
static inline const rt_header *rt_header_of(const void *object) {
    return (const rt_header *)((uintptr_t)object - sizeof(rt_header));
}

//# rt_length
static inline int32_t rt_length(const void *vector) { return rt_header_of(vector)->length; }

//# rt_class
static inline uint32_t rt_class(const void *object) { return rt_header_of(object)->class; }

//# rt_is_instance
/* A class and its heirs have consecutive numbers. */
static inline bool rt_is_instance(const void *object, uint32_t class, uint32_t classes) {
    return object && rt_class(object) - class < classes;
}

//# RT_STRING
/* It is aligned as any object is, which leaves room for a tag. */
#define RT_STRING(name, class, text)                             \
    static const struct {                                        \
        _Alignas(8) rt_header header;                            \
        char bytes[sizeof text];                                 \
    } rt_##name = {{class, sizeof text - 1}, text};              \
    static int8_t *const name = (int8_t *)&rt_##name + sizeof(rt_header)

//# rt_copy <string.h>
static inline void rt_copy(void *to, const void *from, int32_t count, size_t size) {
    if (count > 0) memmove(to, from, count * size);
}

//# rt_clear <string.h>
static inline void rt_clear(void *to, int32_t count, size_t size) {
    if (count > 0) memset(to, 0, count * size);
}

//# rt_div@ for each width
static inline int@_t rt_div@(int@_t a, int@_t b) { return b == -1 ? (int@_t)-(uint@_t)a : a / b; }

//# rt_rem@ for each width
static inline int@_t rt_rem@(int@_t a, int@_t b) { return b == -1 ? 0 : a % b; }

//# rt_add@_overflows for each width
static inline bool rt_add@_overflows(int@_t a, int@_t b, int@_t *sum) {
#ifdef __GNUC__
    return __builtin_add_overflow(a, b, sum);
#else
    *sum = (uint@_t)a + b;
    return ((*sum ^ a) & (*sum ^ b)) < 0;
#endif
}

//# rt_sub@_overflows for each width
static inline bool rt_sub@_overflows(int@_t a, int@_t b, int@_t *difference) {
#ifdef __GNUC__
    return __builtin_sub_overflow(a, b, difference);
#else
    *difference = (uint@_t)a - b;
    return ((a ^ b) & (*difference ^ a)) < 0;
#endif
}

//# rt_mul@_overflows for each width
static inline bool rt_mul@_overflows(int@_t a, int@_t b, int@_t *product) {
#ifdef __GNUC__
    return __builtin_mul_overflow(a, b, product);
#else
    *product = (uint@_t)a * b;
    return b == -1 ? a == INT@_MIN : b != 0 && *product / b != a;
#endif
}

//# rt_float_to_int@ for each width
static inline int@_t rt_float_to_int@(double x) {
    if (x >= -(double)INT@_MIN) return INT@_MAX;
    return x > (double)INT@_MIN ? (int@_t)x : x == x ? INT@_MIN : 0;
}

//# rt_float_from_bits
static inline float rt_float_from_bits(int32_t bits) {
    return (union { int32_t bits; float x; }){bits}.x;
}

//# rt_double_from_bits
static inline double rt_double_from_bits(int64_t bits) {
    return (union { int64_t bits; double x; }){bits}.x;
}

//# rt_float_to_bits
static inline int32_t rt_float_to_bits(float x) {
    return (union { float x; int32_t bits; }){x}.bits;
}

//# rt_double_to_bits
static inline int64_t rt_double_to_bits(double x) {
    return (union { double x; int64_t bits; }){x}.bits;
}

//# rt_write
static void rt_write(int32_t stream, const int8_t *bytes, int32_t start, int32_t count);

//# rt_write_byte
static void rt_write_byte(int32_t stream, int32_t byte);

//# rt_read_byte
static int32_t rt_read_byte(void);

//# rt_argument_count
static int32_t rt_argument_count(void);

//# rt_argument_byte
static int32_t rt_argument_byte(int32_t argument, int32_t index);

//# rt_exit
static _Noreturn void rt_exit(int32_t status);

//# rt_fail
static _Noreturn void rt_fail(const char *cause);

//# rt_unreachable
static _Noreturn void rt_unreachable(void);

//# rt_heap_exhausted
static _Noreturn void rt_heap_exhausted(int32_t line);

//# rt_stack_overflow
static _Noreturn void rt_stack_overflow(int32_t line);

//# rt_allocate
static inline void *rt_allocate(size_t size, int32_t line);

//# rt_new
static inline void *rt_new(size_t size, uint32_t class, int32_t line);

//# rt_new_vector
static void *rt_new_vector(int32_t length, size_t size, bool has_pointers, uint32_t class, int32_t line);

//# rt_stack_array
static void *rt_stack_array(int32_t length, size_t size, bool has_pointers, int32_t line);

//# rt_stack_mark
static size_t rt_stack_mark; /* The bytes of the variable-length arrays now alive. */

//# rt_stack_release
static void rt_stack_release(size_t mark);

//# rt_stack_limit
static uintptr_t rt_stack_limit;

//# rt_stack_is_below
static inline bool rt_stack_is_below(uintptr_t limit) {
    char here;
    return (uintptr_t)&here < limit;
}

//# rt_check_stack
/* An endless recursion is a run-time error, and no fault of this file. */
#if defined(__clang__) || __GNUC__ >= 12
#pragma GCC diagnostic ignored "-Winfinite-recursion"
#endif
static inline void rt_check_stack(size_t frame, int32_t line) {
    if (rt_stack_is_below(rt_stack_limit + frame)) rt_stack_overflow(line);
}

//# RT_ENTER
/* Starts a recursive function. The cleanup makes no code, but keeps the compiler from turning an
   endless recursion, which is to end in an error, into an endless loop. */
#ifdef __GNUC__
static inline void rt_leave(char *frame) { (void)frame; __asm__ volatile(""); }
#define RT_ENTER(line) \
    char rt_frame __attribute__((cleanup(rt_leave), unused)) = (rt_check_stack(0, line), 0)
#else
#define RT_ENTER(line) rt_check_stack(0, line)
#endif

//# rt_parked
/* A tail call is an ordinary call while the stack is above this limit. Below it, the call is parked
   and all frames return, down to one that made no tail call and that now makes the parked one. */
static uintptr_t rt_shallow_limit;
static void (*rt_parked)(void);

//# rt_exception
static any rt_exception;

//# rt_handler <setjmp.h>
/* A call that a handler protects goes through a function that sets one of these up. */
typedef struct rt_handler {
    struct rt_handler *outer;
    size_t stack_mark;
    sigjmp_buf jump;
} rt_handler;
static rt_handler *rt_innermost;
static bool rt_raised;
static inline void rt_protect(rt_handler *handler);
static inline void rt_unprotect(rt_handler *handler, bool raised);

//# rt_raise
static _Noreturn void rt_raise(any exception);
