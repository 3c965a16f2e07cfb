//! The libm crate's functions, under the calling convention of generated code.

macro_rules! exports {
    ($($name:ident($($param:ident),*);)*) => {$(
        pub extern "sysv64" fn $name($($param: f64),*) -> f64 {
            libm::$name($($param),*)
        }
    )*};
}

exports! {
    sin(x);
    cos(x);
    tan(x);
    exp(x);
    log(x);
    atan2(y, x);
    pow(base, power);
}
