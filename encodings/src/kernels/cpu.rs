//! Run-time choice of the instruction set.

use std::sync::LazyLock;

use fearless_simd::Level;

/// Evaluates `$body` compiled for the best level. What it calls must be `#[inline(always)]`.
macro_rules! with_simd {
    ($simd:pat => $body:expr) => {
        fearless_simd::dispatch!($crate::kernels::level(), $simd => $body)
    };
}
pub(crate) use with_simd;

static CHOSEN: LazyLock<(&str, Level)> = LazyLock::new(|| {
    let cap = std::env::var("PARQODEC_SIMD").unwrap_or_default();
    let levels = available();
    let named = levels
        .iter()
        .find(|(name, _)| cap.eq_ignore_ascii_case(name));
    *named.unwrap_or(&levels[0])
});

/// The instruction set that the kernels use: `avx512`, `avx2`, `sse4.2`, `sse2`, `neon`,
/// `simd128` or `scalar`.
///
/// It is the best one that the CPU has, unless the environment variable `PARQODEC_SIMD` names a
/// lower one when the first kernel runs.
pub fn simd_level() -> &'static str {
    CHOSEN.0
}

#[cfg(any(test, feature = "every-simd-level"))]
thread_local! {
    static FORCED: std::cell::Cell<Option<Level>> = const { std::cell::Cell::new(None) };
}

/// Calls `run` with the name of each level that the CPU has, while this thread's kernels use it.
#[cfg(any(test, feature = "every-simd-level"))]
pub fn for_each_simd_level(mut run: impl FnMut(&'static str)) {
    for (name, level) in available() {
        FORCED.set(Some(level));
        run(name);
    }
    FORCED.set(None);
}

#[inline]
pub(crate) fn level() -> Level {
    #[cfg(any(test, feature = "every-simd-level"))]
    if let Some(level) = FORCED.get() {
        return level;
    }
    CHOSEN.1
}

/// The levels that this CPU has, best first. Never empty.
pub(super) fn available() -> Vec<(&'static str, Level)> {
    let best = Level::new();
    let candidates = [
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        ("avx512", best.as_avx512().map(Level::Avx512)),
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        ("avx2", best.as_avx2().map(Level::Avx2)),
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        ("sse4.2", best.as_sse4_2().map(Level::Sse4_2)),
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        ("sse2", best.as_sse2().map(Level::Sse2)),
        #[cfg(target_arch = "aarch64")]
        ("neon", best.as_neon().map(Level::Neon)),
        #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
        ("simd128", best.as_wasm_simd128().map(Level::WasmSimd128)),
        ("scalar", best.is_fallback().then_some(best)),
    ];
    let present = |(name, level): (_, Option<_>)| Some((name, level?));
    let mut levels: Vec<_> = candidates.into_iter().filter_map(present).collect();
    if levels.is_empty() {
        levels.push(("scalar", best));
    }
    levels
}
