//! The names that C, its headers and the support have taken.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

/// Whether a name must gain a prefix. `is_global` says that it is one of the whole file.
pub(crate) fn starts_badly(name: &str, is_global: bool) -> bool {
    let library = LIBRARY_PREFIXES.split_whitespace().filter(|_| is_global);
    !name.starts_with(|first: char| first.is_ascii_alphabetic())
        || name.eq_ignore_ascii_case("rt")
        || PREFIXES.into_iter().chain(library).any(|prefix| name.starts_with(prefix))
}

/// Whether a name must gain a suffix.
pub(crate) fn is_reserved(name: &str, is_global: bool) -> bool {
    type Set = LazyLock<FxHashSet<&'static str>>;
    static WORD_SET: Set = LazyLock::new(|| WORDS.split_whitespace().collect());
    static LIBRARY_SET: Set = LazyLock::new(|| LIBRARY.split_whitespace().collect());
    let mut stems = LIBRARY_SUFFIXES.iter().filter_map(|suffix| name.strip_suffix(suffix));
    WORD_SET.contains(name)
        || name.ends_with("_t")
        || LIMITS[0].iter().any(|start| name.starts_with(start))
            && LIMITS[1].iter().any(|end| name.ends_with(end))
        || is_global && stems.any(|stem| LIBRARY_SET.contains(stem))
}

/// Keywords, the macros of the headers that precede the program, and what its own code uses.
const WORDS: &str = "\
    alignas alignof any asm auto bool break case char const constexpr continue default do double \
    else enum extern false float for fortran goto if inline int long nullptr register restrict \
    return short signed sizeof static static_assert struct switch thread_local true typedef typeof \
    typeof_unqual union unsigned void volatile while HUGE_VAL HUGE_VALF HUGE_VALL INFINITY NAN \
    NULL fpclassify isfinite isgreater isgreaterequal isinf isless islessequal islessgreater isnan \
    isnormal isunordered linux math_errhandling offsetof setjmp signbit sigsetjmp unix unreachable \
    MAXFLOAT M_1_PI M_2_PI M_2_SQRTPI M_E M_LN10 M_LN2 M_LOG10E M_LOG2E M_PI M_PI_2 M_PI_4 \
    M_SQRT1_2 M_SQRT2 atan2 cos exp fabs fabsf log memmove memset pow sin sqrt sqrtf tan";
const PREFIXES: [&str; 5] = ["rt_", "RT_", "FP_", "MATH_ERR", "_"];
/// The macros of `<stdint.h>` have one of each.
const LIMITS: [&[&str]; 2] = [
    &["INT", "UINT", "PTRDIFF", "SIG_ATOMIC", "SIZE", "RSIZE", "WCHAR", "WINT"],
    &["_MIN", "_MAX", "_C", "_WIDTH"],
];

/// What the headers declare only clashes with a name of the whole file. macOS declares the X/Open
/// extensions unasked, and gcc knows the functions of `<ctype.h>`, `<stdio.h>` and `<complex.h>`
/// even without their headers.
const LIBRARY: &str = "\
    abort abs access alarm aligned_alloc alloca asctime at_quick_exit atexit atof atoi atol atoll \
    bcmp bsearch bzero calloc chdir chown clock close confstr ctime difftime div dup dup2 environ \
    errno execl execle execlp execv execve execvp exit faccessat fchdir fchown fchownat fdatasync \
    fexecve fork fpathconf free fsync ftruncate getcwd getegid getenv geteuid getgid getgroups \
    gethostname getlogin getopt getpgid getpgrp getpid getppid getpriority getrlimit getrusage \
    getsid getsubopt getuid gmtime isatty itimerspec jmp_buf kill labs lchown ldiv link linkat \
    llabs lldiv localtime longjmp lseek main malloc mblen mbstowcs mbtowc memchr memcmp memcpy \
    mkdtemp mkstemp mktime nanosleep optarg opterr optind optopt pathconf pause pipe pread \
    psiginfo psignal pwrite qsort quick_exit raise rand read readlink readlinkat realloc rlimit \
    rmdir rusage setegid setenv seteuid setgid setpgid setpriority setrlimit setsid setuid \
    sigaction sigaddset sigdelset sigemptyset sigevent sigfillset sigismember sigjmp_buf \
    siglongjmp signal sigpending sigprocmask sigqueue sigsuspend sigtimedwait sigval sigwait \
    sigwaitinfo sleep srand stpcpy stpncpy strcat strchr strcmp strcoll strcpy strcspn strdup \
    strerror strftime strlen strncat strncmp strncpy strndup strnlen strpbrk strrchr strsignal \
    strspn strstr strtod strtof strtok strtol strtold strtoll strtoul strtoull strxfrm symlink \
    symlinkat sysconf system tcgetpgrp tcsetpgrp time timespec timespec_get timeval tm truncate \
    ttyname tzname tzset unlink unlinkat unsetenv wait waitid waitpid wcstombs wctomb write acos \
    acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp2 expm1 fabs \
    fdim floor fma fmax fmin fmod frexp hypot ilogb ldexp lgamma llrint llround log log10 log1p \
    log2 logb lrint lround modf nan nearbyint nextafter nexttoward pow remainder remquo rint round \
    scalbln scalbn sin sincos sinh sqrt tan tanh tgamma trunc a64l crypt ctermid daylight drand48 \
    ecvt encrypt erand48 fcvt gcvt getdate getdate_err gethostid getwd grantpt initstate j0 j1 jn \
    jrand48 killpg l64a lcong48 lockf lrand48 memccpy mktemp mrand48 nice nrand48 ptsname putenv \
    random realpath scalb seed48 setkey setpgrp setregid setreuid setstate sigaltstack sighold \
    sigignore siginterrupt signgam sigpause sigrelse sigset srand48 srandom strptime swab sync \
    timezone ualarm unlockpt usleep vfork y0 y1 yn cabs cacos cacosh carg casin casinh catan \
    catanh ccos ccosh cexp cimag clog conj cpow cproj creal csin csinh csqrt ctan ctanh \
    feclearexcept fegetenv fegetexceptflag fegetround feholdexcept feraiseexcept fesetenv \
    fesetexceptflag fesetround fetestexcept feupdateenv fprintf fputc fputs fscanf fwrite imaxabs \
    isalnum isalpha isblank iscntrl isdigit isgraph islower isprint ispunct isspace isupper \
    iswalnum iswalpha iswblank iswcntrl iswdigit iswgraph iswlower iswprint iswpunct iswspace \
    iswupper iswxdigit isxdigit printf putc putchar puts scanf snprintf sprintf sscanf tolower \
    toupper towlower towupper vfprintf vfscanf vprintf vscanf vsnprintf vsprintf vsscanf";
/// A library function's twins for other types, locales and threads.
const LIBRARY_SUFFIXES: [&str; 5] = ["", "f", "l", "_l", "_r"];
const LIBRARY_PREFIXES: &str = "\
    BUS_ CLD_ FPE_ GC_ ILL_ POLL_ PRIO_ PTHREAD_ P_ RLIMIT_ RUSAGE_ SEGV_ SA_ SIGEV_ SI_ SS_ TRAP_ \
    clock_ posix_ pthread_ sched_ timer_";
