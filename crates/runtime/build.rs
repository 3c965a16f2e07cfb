//! Builds `image/` into a static executable with no libc, for `lib.rs` to embed.

use std::env;
use std::path::PathBuf;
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
    "-Cstrip=debuginfo",
    "-Clinker=rust-lld",
    "-Clinker-flavor=ld.lld",
    "-Clink-arg=--image-base=0x400000",
    "-Clink-arg=--no-rosegment",
];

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
    let status = command.arg("image/main.rs").arg("-o").arg(image).status()?;
    if status.success() { Ok(()) } else { Err("the run-time image did not build".into()) }
}
