//! `cargo bench`: times whole mnemo processes, as multiples of `/bin/true` in the same run.
//! `MNEMO_BENCH_BIN` names another build to time. See docs/testing.md.

#[cfg(target_os = "linux")]
mod corpus;
#[cfg(target_os = "linux")]
mod growth;
#[cfg(target_os = "linux")]
mod machine;
#[cfg(target_os = "linux")]
mod model;
#[cfg(target_os = "linux")]
mod past;
#[cfg(target_os = "linux")]
mod works;

fn main() {
    #[cfg(target_os = "linux")]
    works::run();
    #[cfg(not(target_os = "linux"))]
    eprintln!("The benchmark reads /proc, so it runs only on Linux.");
}
