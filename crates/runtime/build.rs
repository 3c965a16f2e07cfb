//! Builds `image/` into a static executable with no libc, for `lib.rs` to embed.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

const TARGET: &str = "x86_64-unknown-linux-gnu";

const FLAGS: &[&str] = &[
    "--edition=2024",
    "--crate-name=lectern_image",
    "-Copt-level=3",
    "-Cpanic=abort",
    "-Clto=fat",
    "-Ccodegen-units=1",
    "-Crelocation-model=static",
    "-Crelro-level=off",
    "-Cforce-unwind-tables=yes",
    "-Cstrip=debuginfo",
    "-Clinker=rust-lld",
    "-Clinker-flavor=ld.lld",
    "-Clink-arg=--image-base=0x400000",
    "-Clink-arg=--no-rosegment",
];

/// A package whose only use is to have cargo build libm for the image's target.
const LIBM_PACKAGE: &str = r#"
package = { name = "maths", edition = "2024" }
lib = { path = "unused.rs" }
dependencies = { libm = { version = "0.2.16", default-features = false } }
workspace = {}
"#;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=image");
    println!("cargo::rerun-if-changed=src/abi.rs");
    let image = PathBuf::from(env::var("OUT_DIR")?).join("image");
    let rustc = env::var("RUSTC")?;
    let query =
        Command::new(&rustc).args(["--print=target-libdir", "--target", TARGET]).output()?;
    if !PathBuf::from(String::from_utf8(query.stdout)?.trim()).is_dir() {
        println!("cargo::warning=no native target; `rustup target add {TARGET}` would give one");
        return Ok(std::fs::write(image, [])?);
    }
    // Under `cargo clippy` the wrapper is clippy, which so lints the image too.
    let wrapper = env::var("RUSTC_WORKSPACE_WRAPPER").ok().filter(|wrapper| !wrapper.is_empty());
    let mut command = Command::new(wrapper.as_ref().unwrap_or(&rustc));
    command.args(wrapper.is_some().then_some(&rustc)).args(FLAGS).args(["--target", TARGET]);
    command.arg(format!("--extern=libm={}", build_libm(&image.with_file_name("libm"))?.display()));
    let status = command.arg("image/main.rs").arg("-o").arg(image).status()?;
    if status.success() { Ok(()) } else { Err("the run-time image did not build".into()) }
}

/// Gives the path of the library. The flags that lectern is built with are not for the image.
fn build_libm(folder: &Path) -> Result<PathBuf, Box<dyn std::error::Error>> {
    std::fs::create_dir_all(folder)?;
    std::fs::write(folder.join("Cargo.toml"), LIBM_PACKAGE)?;
    let status = Command::new(env::var("CARGO")?)
        .args(["build", "--quiet", "--offline", "--release", "--package=libm", "--target", TARGET])
        .arg("--manifest-path")
        .arg(folder.join("Cargo.toml"))
        .envs([("CARGO_TARGET_DIR", folder), ("CARGO_BUILD_BUILD_DIR", folder)])
        .envs([("CARGO_PROFILE_RELEASE_LTO", "fat"), ("CARGO_PROFILE_RELEASE_PANIC", "abort")])
        .env("CARGO_ENCODED_RUSTFLAGS", "")
        .status()?;
    let library = folder.join(TARGET).join("release/liblibm.rlib");
    if status.success() { Ok(library) } else { Err("libm did not build".into()) }
}
