//! The run-time image: a small static program that the x86-64 back end copies into every
//! executable. Its source is in `image/`, and [`abi`] is what the two sides share.

pub mod abi;

// Never compiled here; the declaration lets rustfmt find it.
#[cfg(any())]
#[path = "../image/main.rs"]
mod image;

/// An ELF reader needs its input aligned.
#[repr(C, align(8))]
struct Aligned<T: ?Sized>(T);

static IMAGE: &Aligned<[u8]> = &Aligned(*include_bytes!(concat!(env!("OUT_DIR"), "/image")));

/// The image as an ELF file; none if lectern was built without Rust's x86-64 Linux target.
pub fn image() -> Option<&'static [u8]> {
    Some(&IMAGE.0).filter(|image| !image.is_empty())
}
