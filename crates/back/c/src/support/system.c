//# rt_collector
#define GC_THREADS
#define GC_NO_THREAD_REDIRECTS
#define GC_NO_DLOPEN
#include <gc.h>

//# rt_send <errno.h> <unistd.h>
static void rt_send(int stream, const int8_t *bytes, size_t count) {
    while (count > 0) {
        ssize_t sent = write(stream, bytes, count);
        if (sent >= 0) {
            bytes += sent;
            count -= sent;
        } else if (errno == EPIPE) {
            _exit(141); /* What a shell shows for the signal, which the parent chose to ignore. */
        } else if (errno != EINTR) {
            if (stream == 1) rt_fail("the output could not be written");
            return;
        }
    }
}

//# rt_flush
static int8_t rt_output[1 << 16];
static size_t rt_output_length;
static void rt_flush(void) {
    size_t count = rt_output_length;
    rt_output_length = 0;
    rt_send(1, rt_output, count);
}

//# rt_is_terminal
static bool rt_is_terminal; /* A person who is watching sees each line as it ends. */

//# rt_write <string.h>
static void rt_write(int32_t stream, const int8_t *bytes, int32_t start, int32_t count) {
    bytes = count ? bytes + start : rt_output;
    if (stream == 1 && (size_t)count <= sizeof rt_output - rt_output_length) {
        memmove(rt_output + rt_output_length, bytes, count);
        rt_output_length += count;
        if (rt_is_terminal && memchr(bytes, '\n', count)) rt_flush();
    } else {
        rt_flush();
        rt_send(stream, bytes, count);
    }
}

//# rt_write_byte
static void rt_write_byte(int32_t stream, int32_t byte) {
    if (stream == 1 && rt_output_length < sizeof rt_output) {
        rt_output[rt_output_length++] = (int8_t)byte;
        if (rt_is_terminal && (int8_t)byte == '\n') rt_flush();
    } else {
        rt_flush();
        rt_send(stream, &(int8_t){(int8_t)byte}, 1);
    }
}

//# rt_read_byte <errno.h> <unistd.h>
static int32_t rt_read_byte(void) {
    static uint8_t input[1 << 16];
    static ssize_t next, length;
    while (next >= length) {
        rt_flush();
        next = 0;
        length = read(0, input, sizeof input);
        if (length == 0 || (length < 0 && errno != EINTR)) return -1;
    }
    return input[next++];
}

//# rt_arguments
static char **rt_arguments;

//# rt_argument_count
static int32_t rt_argument_count(void) {
    int32_t count = 0;
    while (rt_arguments[count]) count++;
    return count ? count - 1 : 0;
}

//# rt_argument_byte
static int32_t rt_argument_byte(int32_t argument, int32_t index) {
    uint8_t byte = rt_arguments[argument + 1][index];
    return byte ? byte : -1;
}

//# rt_exit <stdlib.h>
static _Noreturn void rt_exit(int32_t status) {
    rt_flush();
    exit(status & 255);
}

//# rt_fail <string.h>
static _Noreturn void rt_fail(const char *cause) {
    const char *parts[] = {"run-time error: ", cause, "\n"};
    rt_flush();
    for (int i = 0; i < 3; i++) rt_send(2, (const int8_t *)parts[i], strlen(parts[i]));
    rt_exit(1);
}

//# rt_unreachable
static _Noreturn void rt_unreachable(void) { rt_fail("control reached `unreachable`"); }

//# rt_largest_heap <unistd.h>
static size_t rt_largest_heap(void) {
    size_t largest = (size_t)4 << 30;
#ifdef _SC_PHYS_PAGES
    size_t third = sysconf(_SC_PHYS_PAGES) / 3 * sysconf(_SC_PAGESIZE);
    if (third > 0 && third < largest) largest = third;
#endif
    return largest;
}

//# rt_allocate_block without a collector <stdlib.h>
/* The program makes only a few objects, so none is ever freed. */
static void *rt_allocate_block(size_t size, bool has_pointers, int32_t line) {
    static struct rt_block { struct rt_block *earlier; } *volatile newest;
    static size_t total;
    (void)has_pointers;
    struct rt_block *block = size < rt_largest_heap() - total ? calloc(1, sizeof *block + size) : NULL;
    if (!block) rt_heap_exhausted(line);
    total += size;
    block->earlier = newest;
    newest = block;
    return block + 1;
}

//# rt_allocate without a collector
static inline void *rt_allocate(size_t size, int32_t line) {
    return rt_allocate_block(size, true, line);
}

//# rt_start_collector <stdlib.h>
static void rt_start_collector(void) {
    setenv("GC_MARKERS", "1", 0);
    /* Only the stack points anywhere into an object, so none needs padding for a pointer past it. */
    GC_set_all_interior_pointers(0);
    GC_INIT();
    GC_register_displacement(2); /* A tagged pair. */
    GC_register_displacement(8); /* What follows a header. */
    GC_set_warn_proc(GC_ignore_warn_proc);
    GC_set_max_heap_size(rt_largest_heap());
    GC_set_max_retries(1);
    GC_set_free_space_divisor(2);
    GC_expand_hp(32 << 20);
}

//# rt_allocate_block with a collector <string.h>
static void *rt_allocate_block(size_t size, bool has_pointers, int32_t line) {
    void *block = has_pointers ? GC_malloc(size) : GC_malloc_atomic(size);
    if (!block) rt_heap_exhausted(line);
    return has_pointers ? block : memset(block, 0, size);
}

//# rt_allocate with a collector <string.h>
/* Small objects come from lists, one for each size, that the collector fills in bulk. */
static inline void *rt_allocate(size_t size, int32_t line) {
    static void *lists[17];
    size_t granules = size ? (size + 15) / 16 : 1;
    if (granules > 16) return rt_allocate_block(size, true, line);
    void *block = lists[granules];
    if (!block && !(block = GC_malloc_many(granules * 16))) rt_heap_exhausted(line);
    memcpy(&lists[granules], block, sizeof lists[0]);
    return memset(block, 0, sizeof lists[0]);
}

//# rt_new
static inline void *rt_new(size_t size, uint32_t class, int32_t line) {
    rt_header *header = rt_allocate(sizeof *header + size, line);
    header->class = class;
    return header + 1;
}

//# rt_new_vector
static void *rt_new_vector(int32_t length, size_t size, bool has_pointers, uint32_t class, int32_t line) {
    if (length && size > SIZE_MAX / 2 / length) rt_heap_exhausted(line);
    /* An empty vector has a byte too, so that its address lies inside it. */
    size = sizeof(rt_header) + (length ? length * size : 1);
    rt_header *header = size <= 64 ? rt_allocate(size, line) : rt_allocate_block(size, has_pointers, line);
    *header = (rt_header){class, length};
    return header + 1;
}

//# rt_reserve without a collector <stdlib.h>
#define rt_reserve(size, has_pointers) ((void)(has_pointers), calloc(1, size))

//# rt_reserve with a collector <stdlib.h>
#define rt_reserve(size, has_pointers) ((has_pointers) ? GC_malloc_uncollectable(size) : calloc(1, size))

//# rt_release without a collector <stdlib.h>
#define rt_release(block, has_pointers) free(block)

//# rt_release with a collector <stdlib.h>
#define rt_release(block, has_pointers) ((has_pointers) ? GC_free(block) : free(block))

//# rt_newest_array
static struct rt_array {
    struct rt_array *earlier;
    size_t mark;
    bool has_pointers;
} *rt_newest_array;

//# rt_stack_array
static void *rt_stack_array(int32_t length, size_t size, bool has_pointers, int32_t line) {
    const size_t most = 1 << 30;
    if (length && size > most / length) rt_stack_overflow(line);
    size = sizeof(struct rt_array) + length * size;
    struct rt_array *array = rt_stack_mark + size <= most ? rt_reserve(size, has_pointers) : NULL;
    if (!array) rt_stack_overflow(line);
    *array = (struct rt_array){rt_newest_array, rt_stack_mark, has_pointers};
    rt_newest_array = array;
    rt_stack_mark += size;
    return array + 1;
}

//# rt_stack_release
static void rt_stack_release(size_t mark) {
    while (rt_stack_mark > mark) {
        struct rt_array *array = rt_newest_array;
        rt_newest_array = array->earlier;
        rt_stack_mark = array->mark;
        rt_release(array, array->has_pointers);
    }
}

//# rt_handler without stack arrays
static inline void rt_protect(rt_handler *handler) {
    handler->outer = rt_innermost;
    rt_innermost = handler;
}
static inline void rt_unprotect(rt_handler *handler, bool raised) {
    rt_innermost = handler->outer;
    rt_raised = raised;
}

//# rt_handler with stack arrays
static inline void rt_protect(rt_handler *handler) {
    handler->outer = rt_innermost;
    handler->stack_mark = rt_stack_mark;
    rt_innermost = handler;
}
static inline void rt_unprotect(rt_handler *handler, bool raised) {
    if (raised) rt_stack_release(handler->stack_mark);
    rt_innermost = handler->outer;
    rt_raised = raised;
}

//# rt_raise with handlers
static _Noreturn void rt_raise(any exception) {
    if (!rt_innermost) rt_fail("an exception was raised and not handled");
    rt_exception = exception;
    siglongjmp(rt_innermost->jump, 1);
}

//# rt_raise without handlers
static _Noreturn void rt_raise(any exception) {
    (void)exception;
    rt_fail("an exception was raised and not handled");
}

//# rt_run_on_large_stack <pthread.h> <sys/resource.h>
/* A thread is the portable way to a stack of 1 GiB. The slack is for frames that make no check. */
static void rt_run_on_large_stack(void *(*run)(void *), size_t slack) {
    static size_t size = 1 << 30;
    struct rlimit space;
    pthread_attr_t attributes;
    pthread_t thread;
    getrlimit(RLIMIT_AS, &space);
    while (size > space.rlim_cur / 4) size /= 2;
    pthread_attr_init(&attributes);
    for (; size >= 1 << 20; size /= 2) {
        pthread_attr_setstacksize(&attributes, size + slack);
        if (pthread_create(&thread, &attributes, run, &size) == 0) pthread_join(thread, NULL);
    }
    rt_fail("out of memory");
}
