//! The most working memory that a step may ask for. A larger job is refused before it starts.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering};

/// The default where the system does not say how much memory it has.
const FALLBACK: u64 = 16 << 30;

static LIMIT: LazyLock<AtomicU64> = LazyLock::new(|| installed().unwrap_or(FALLBACK).into());

/// The limit in bytes. By default it is the machine's memory on Linux, and 16 GiB elsewhere.
pub fn limit() -> u64 {
    LIMIT.load(Ordering::Relaxed)
}

/// Sets the limit, in bytes, for the whole process.
pub fn set_limit(bytes: u64) {
    LIMIT.store(bytes, Ordering::Relaxed);
}

fn installed() -> Option<u64> {
    let report = std::fs::read_to_string("/proc/meminfo").ok()?;
    let total = report.lines().find_map(|line| line.strip_prefix("MemTotal:"))?;
    Some(total.trim().strip_suffix(" kB")?.parse::<u64>().ok()? << 10)
}
