//! SIMD, chosen at run time.
//!
//! A kernel is written once over [`Lanes`] and compiled for each instruction set by
//! `#[pulp::with_simd]`. All that it calls must be `#[inline(always)]`, or it is compiled for
//! the baseline processor; so kernels use `for` loops rather than closures.

mod lanes;
mod real;

use std::sync::LazyLock;

use aligned_vec::{AVec, ConstAlign};
pub(crate) use lanes::Lanes;
use pulp::Arch;
pub(crate) use real::Real;

/// A buffer in which no register straddles two cache lines. Registers ask for less by themselves.
pub(crate) type Buffer<T> = AVec<T, ConstAlign<64>>;

/// The same for a value on the stack.
#[repr(align(64))]
pub(crate) struct Aligned<T>(pub T);

pub(crate) fn buffer<T: Clone>(len: usize, value: T) -> Buffer<T> {
    Buffer::from_iter(64, std::iter::repeat_n(value, len))
}

/// The widest instruction set of this processor, capped by `RISKSET_SIMD=avx2` or `scalar`.
pub(crate) fn arch() -> Arch {
    static ARCH: LazyLock<Arch> =
        LazyLock::new(|| match std::env::var("RISKSET_SIMD").as_deref() {
            Ok("scalar") => Arch::Scalar,
            #[cfg(target_arch = "x86_64")]
            Ok("avx2") => pulp::x86::V3::try_new().map_or(Arch::Scalar, Arch::V3),
            _ => Arch::new(),
        });
    *ARCH
}

/// The name of the instruction set in use.
pub fn instruction_set() -> &'static str {
    match arch() {
        Arch::Scalar => "scalar",
        #[cfg(target_arch = "x86_64")]
        Arch::V3(_) => "avx2",
        #[cfg(target_arch = "x86_64")]
        Arch::V4(_) => "avx512",
        #[cfg(target_arch = "aarch64")]
        Arch::Neon(_) => "neon",
        _ => "other",
    }
}
