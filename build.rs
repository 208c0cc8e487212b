//! Links the binary at a fixed address on glibc Linux, which spares every call the work of relocating it.

fn main() {
    let target = std::env::var("TARGET").unwrap_or_default();
    if target.ends_with("-linux-gnu")
        && !std::env::var("CARGO_CFG_TARGET_FEATURE").unwrap_or_default().contains("crt-static")
    {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
