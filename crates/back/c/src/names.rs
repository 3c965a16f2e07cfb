//! Names that C and its headers leave free, kept as near to the source's as can be.

use std::sync::LazyLock;

use cranelift_entity::SecondaryMap;
use lectern_ir::{
    Bytes, Field, FuncId, Global, Method, Module, Origin, Record, Shape, ShapeKind, Type, Types,
};
use rustc_hash::{FxHashMap, FxHashSet};

const LONGEST: usize = 100;
/// How much of a string's text its name shows.
const STRING_LABEL: usize = 32;

/// No name may be a keyword, a macro of the headers that precede the program, or what its code uses.
const WORDS: &str = "alignas alignof any asm auto bool break case char const constexpr continue \
    default do double else enum extern false float for fortran goto if inline int long nullptr \
    register restrict return short signed sizeof static static_assert struct switch thread_local \
    true typedef typeof typeof_unqual union unsigned void volatile while \
    HUGE_VAL HUGE_VALF HUGE_VALL INFINITY NAN NULL fpclassify isfinite isgreater isgreaterequal \
    isinf isless islessequal islessgreater isnan isnormal isunordered linux math_errhandling \
    offsetof setjmp signbit sigsetjmp unix unreachable \
    MAXFLOAT M_1_PI M_2_PI M_2_SQRTPI M_E M_LN10 M_LN2 M_LOG10E M_LOG2E M_PI M_PI_2 M_PI_4 M_SQRT1_2 \
    M_SQRT2 atan2 cos exp fabs fabsf log memmove memset pow sin sqrt sqrtf tan";
const PREFIXES: [&str; 5] = ["rt_", "RT_", "FP_", "MATH_ERR", "_"];
/// The macros of `<stdint.h>` have one of each.
const LIMITS: [&[&str]; 2] = [
    &["INT", "UINT", "PTRDIFF", "SIG_ATOMIC", "SIZE", "RSIZE", "WCHAR", "WINT"],
    &["_MIN", "_MAX", "_C", "_WIDTH"],
];

/// What the headers declare only clashes with a name of the whole file. macOS declares the X/Open
/// extensions unasked, and gcc knows the functions of `<ctype.h>`, `<stdio.h>` and `<complex.h>` even
/// without their headers.
const LIBRARY: &str = "abort abs access alarm aligned_alloc alloca asctime at_quick_exit atexit atof \
    atoi atol atoll bcmp bsearch bzero calloc chdir chown clock close confstr ctime difftime div dup dup2 \
    environ errno execl execle execlp execv execve execvp exit faccessat fchdir fchown fchownat \
    fdatasync fexecve fork fpathconf free fsync ftruncate getcwd getegid getenv geteuid getgid \
    getgroups gethostname getlogin getopt getpgid getpgrp getpid getppid getpriority getrlimit \
    getrusage getsid getsubopt getuid gmtime isatty itimerspec jmp_buf kill labs lchown ldiv link \
    linkat llabs lldiv localtime longjmp lseek main malloc mblen mbstowcs mbtowc memchr memcmp memcpy \
    mkdtemp mkstemp mktime nanosleep optarg opterr optind optopt pathconf pause pipe pread psiginfo \
    psignal pwrite qsort quick_exit raise rand read readlink readlinkat realloc rlimit rmdir rusage \
    setegid setenv seteuid setgid setpgid setpriority setrlimit setsid setuid sigaction sigaddset \
    sigdelset sigemptyset sigevent sigfillset sigismember sigjmp_buf siglongjmp signal sigpending \
    sigprocmask sigqueue sigsuspend sigtimedwait sigval sigwait sigwaitinfo sleep srand stpcpy \
    stpncpy strcat strchr strcmp strcoll strcpy strcspn strdup strerror strftime strlen strncat \
    strncmp strncpy strndup strnlen strpbrk strrchr strsignal strspn strstr strtod strtof strtok \
    strtol strtold strtoll strtoul strtoull strxfrm symlink symlinkat sysconf system tcgetpgrp \
    tcsetpgrp time timespec timespec_get timeval tm truncate ttyname tzname tzset unlink unlinkat \
    unsetenv wait waitid waitpid wcstombs wctomb write \
    acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp2 expm1 fabs \
    fdim floor fma fmax fmin fmod frexp hypot ilogb ldexp lgamma llrint llround log log10 log1p log2 \
    logb lrint lround modf nan nearbyint nextafter nexttoward pow remainder remquo rint round \
    scalbln scalbn sin sincos sinh sqrt tan tanh tgamma trunc \
    a64l crypt ctermid daylight drand48 ecvt encrypt erand48 fcvt gcvt getdate getdate_err gethostid \
    getwd grantpt initstate j0 j1 jn jrand48 killpg l64a lcong48 lockf lrand48 memccpy mktemp mrand48 \
    nice nrand48 ptsname putenv random realpath scalb seed48 setkey setpgrp setregid setreuid setstate \
    sigaltstack sighold sigignore siginterrupt signgam sigpause sigrelse sigset srand48 srandom \
    strptime swab sync timezone ualarm unlockpt usleep vfork y0 y1 yn \
    cabs cacos cacosh carg casin casinh catan catanh ccos ccosh cexp cimag clog conj cpow cproj creal \
    csin csinh csqrt ctan ctanh feclearexcept fegetenv fegetexceptflag fegetround feholdexcept \
    feraiseexcept fesetenv fesetexceptflag fesetround fetestexcept feupdateenv fprintf fputc fputs \
    fscanf fwrite imaxabs isalnum isalpha isblank iscntrl isdigit isgraph islower isprint ispunct \
    isspace isupper iswalnum iswalpha iswblank iswcntrl iswdigit iswgraph iswlower iswprint iswpunct \
    iswspace iswupper iswxdigit isxdigit printf putc putchar puts scanf snprintf sprintf sscanf tolower \
    toupper towlower towupper vfprintf vfscanf vprintf vscanf vsnprintf vsprintf vsscanf";
/// A library function's twins for other types, locales and threads.
const LIBRARY_SUFFIXES: [&str; 5] = ["", "f", "l", "_l", "_r"];
const LIBRARY_PREFIXES: &str = "BUS_ CLD_ FPE_ GC_ ILL_ POLL_ PRIO_ PTHREAD_ P_ RLIMIT_ RUSAGE_ SEGV_ \
    SA_ SIGEV_ SI_ SS_ TRAP_ clock_ posix_ pthread_ sched_ timer_";

static WORD_SET: LazyLock<FxHashSet<&str>> = LazyLock::new(|| WORDS.split_whitespace().collect());

/// One name space.
#[derive(Default)]
pub(crate) struct Names<'a> {
    /// For each name, the last number that was tried after it.
    taken: FxHashMap<String, u32>,
    /// The names that it must not hide.
    outer: Option<&'a Names<'a>>,
    is_file: bool,
}

impl<'a> Names<'a> {
    pub(crate) fn within(outer: &'a Names) -> Names<'a> {
        Names { outer: Some(outer), ..Names::default() }
    }

    /// A reserved name gains `_`, and a repeated one a number.
    pub(crate) fn claim(&mut self, wanted: &str) -> String {
        let legal = |letter: char| if letter.is_ascii_alphanumeric() { letter } else { '_' };
        let mut stem: String = wanted.chars().take(LONGEST).map(legal).collect();
        if self.starts_badly(&stem) {
            stem.insert_str(0, if stem.starts_with('_') { "x" } else { "x_" });
        }
        let mut name = if self.is_reserved(&stem) { format!("{stem}_") } else { stem.clone() };
        let first = name.clone();
        let is_hiding = |name: &str| self.outer.is_some_and(|outer| outer.taken.contains_key(name));
        let mut number = self.taken.get(&first).copied().unwrap_or(1);
        while self.taken.contains_key(&name) || is_hiding(&name) {
            number += 1;
            name = format!("{stem}_{number}");
        }
        self.taken.insert(name.clone(), 1);
        self.taken.insert(first, number);
        name
    }

    fn starts_badly(&self, stem: &str) -> bool {
        let library = LIBRARY_PREFIXES.split_whitespace().filter(|_| self.is_file);
        !stem.starts_with(|first: char| first.is_ascii_alphabetic())
            || stem.eq_ignore_ascii_case("rt")
            || PREFIXES.into_iter().chain(library).any(|prefix| stem.starts_with(prefix))
    }

    fn is_reserved(&self, name: &str) -> bool {
        static LIBRARY_SET: LazyLock<FxHashSet<&str>> =
            LazyLock::new(|| LIBRARY.split_whitespace().collect());
        let mut stems = LIBRARY_SUFFIXES.iter().filter_map(|suffix| name.strip_suffix(suffix));
        WORD_SET.contains(name)
            || name.ends_with("_t")
            || LIMITS[0].iter().any(|start| name.starts_with(start))
                && LIMITS[1].iter().any(|end| name.ends_with(end))
            || self.is_file && stems.any(|stem| LIBRARY_SET.contains(stem))
    }
}

/// The names of all that a file may define.
#[derive(Default)]
pub(crate) struct FileNames {
    pub all: Names<'static>,
    pub functions: SecondaryMap<FuncId, String>,
    pub globals: SecondaryMap<Global, String>,
    pub records: SecondaryMap<Record, String>,
    pub fields: SecondaryMap<Field, String>,
    pub methods: SecondaryMap<Method, String>,
    pub strings: SecondaryMap<Bytes, String>,
    /// By the shape of the elements.
    pub slices: SecondaryMap<Shape, String>,
    pub classes: SecondaryMap<Shape, String>,
}

/// The member that holds a parent's fields.
pub(crate) const BASE: &str = "base";

impl FileNames {
    pub(crate) fn of(module: &Module) -> FileNames {
        let (decls, types) = (&module.decls, &module.decls.types);
        let mut names = FileNames::default();
        let all = &mut names.all;
        all.is_file = true;
        // The program's own have the first claim.
        for origin in [Origin::Program, Origin::Library] {
            let has_origin = |id: &FuncId| decls.functions[*id].origin == origin;
            for id in module.functions().map(|body| body.id).filter(has_origin) {
                names.functions[id] = all.claim(&decls.functions[id].name);
            }
            for (id, global) in decls.globals.iter().filter(|(_, data)| data.origin == origin) {
                names.globals[id] = all.claim(&global.name);
            }
        }
        for (record, data) in &types.records {
            names.records[record] = all.claim(&data.name);
            let mut members = Names::default();
            data.parent.inspect(|_| _ = members.claim(BASE));
            for &field in &data.fields {
                names.fields[field] = members.claim(&types.fields[field].name);
            }
        }
        let mut methods = Names::default();
        for (id, method) in &types.methods {
            let owner = &types.records[method.owner].name;
            names.methods[id] = methods.claim(&format!("{owner}_{}", method.name));
        }
        for (id, bytes) in &decls.bytes {
            let text = String::from_utf8_lossy(&bytes[..bytes.len().min(STRING_LABEL)]);
            let words = text.split(|letter: char| !letter.is_ascii_alphanumeric());
            let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
            let label = match &bytes[..] {
                _ if !words.is_empty() => words.join("_"),
                [] => "empty".to_owned(),
                b"\n" => "newline".to_owned(),
                b" " => "space".to_owned(),
                _ => "marks".to_owned(),
            };
            names.strings[id] = all.claim(&format!("str_{label}"));
        }
        for shape in types.shapes() {
            let label = label(types, shape, 2);
            names.slices[shape] = all.claim(&format!("slice_{label}"));
            names.classes[shape] = all.claim(&format!("class_{label}"));
        }
        names
    }
}

/// A word for a shape, which tells of its parts to this depth.
fn label(types: &Types, shape: Shape, depth: u32) -> String {
    let part = |part| if depth == 0 { "more".to_owned() } else { label(types, part, depth - 1) };
    match types[shape] {
        ShapeKind::Scalar(Type::Ref(to) | Type::Place(to) | Type::Slice(to)) => part(to) + "_ref",
        ShapeKind::Scalar(Type::Func(_)) => "function".to_owned(),
        ShapeKind::Scalar(ty) => format!("{ty:?}").to_lowercase(),
        ShapeKind::Narrow { bytes, signed } => {
            format!("{}{}", if signed { 'i' } else { 'u' }, 8 * bytes)
        }
        ShapeKind::Record(record) => types.records[record].name.clone(),
        ShapeKind::Array(element, length) => format!("{}x{length}", part(element)),
        ShapeKind::Vector(element) => part(element) + "_vector",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn illegal_reserved_and_clashing_names_change() {
        let mut file = Names { is_file: true, ..Names::default() };
        let wanted = ["sum", "set-car!", "set_car?", "int", "time", "floorf", "1+", "", "rt_new"];
        let given =
            ["sum", "set_car_", "set_car__2", "int_", "time_", "floorf_", "x_1_", "x_", "x_rt_new"];
        assert_eq!(wanted.map(|name| file.claim(name)), given);
        let mut locals = Names::within(&file);
        let wanted = ["time", "sum", "i", "i", "i_2", "i", "size_t"];
        let given = ["time", "sum_2", "i", "i_2", "i_2_2", "i_3", "size_t_"];
        assert_eq!(wanted.map(|name| locals.claim(name)), given);
    }
}
